/* How an MPI function is described, so that one piece of code can record them all.
 *
 * No MPI header is needed. Every argument is an integer or a pointer and takes one register or
 * stack word, so each call is passed on as the same thirteen words, whatever the library. */
#ifndef HOOKLINE_RUNTIME_MPI_FUNCTION_H
#define HOOKLINE_RUNTIME_MPI_FUNCTION_H

#include "format/mpi.h"
#include "unwind/unwind.h"

/* Kept out of the path of a call, into which all else is inlined. */
#define SELDOM __attribute__((noinline))

enum { MOST_ARGUMENTS = 13 };

/* A signature has one of these for each argument, and a dot for those that do not matter. */
enum argument {
    ARG_BUFFER = 'b', /* the first or only one */
    ARG_COUNT = 'n',
    ARG_COUNTS = 'N',
    ARG_TYPE = 't',
    ARG_TYPES = 'T',
    ARG_RECEIVE_BUFFER = 'B', /* where there are two */
    ARG_RECEIVE_COUNT = 'm',
    ARG_RECEIVE_COUNTS = 'M',
    ARG_RECEIVE_TYPE = 'u',
    ARG_RECEIVE_TYPES = 'U',
    ARG_PARTITIONS = 'p',
    ARG_OPERATION = 'O',
    ARG_DESTINATION = 'd',
    ARG_SEND_TAG = 'g',
    ARG_SOURCE = 's',
    ARG_RECEIVE_TAG = 'h',
    ARG_ROOT = 'r',
    ARG_COMMUNICATOR = 'c',
    ARG_WINDOW = 'w',
    ARG_FILE = 'f',
    ARG_REQUESTS = 'q',
    ARG_STATUS = 'S',
    ARG_STATUSES = 'Z',
    ARG_FLAG = 'F',
    ARG_INDEX = 'i',
    ARG_DONE_COUNT = 'o',
    ARG_INDICES = 'I',
    ARG_NEW_REQUEST = 'Q',
    ARG_NEW_OBJECT = 'x',
    ARG_FREED_OBJECT = 'X',
};

enum family {
    FAMILY_LOCAL, /* depends on no other rank */
    FAMILY_OTHER, /* may depend on others, but on whom is not known */
    FAMILY_MESSAGE,
    FAMILY_ONE_SIDED,
    FAMILY_FILE,
    FAMILY_COLLECTIVE,
    FAMILY_START,
    FAMILY_COMPLETION,
    FAMILY_INIT,
    FAMILY_FINALIZE,
    FAMILY_ABORT,
};

enum trait {
    OBJECT_KIND_MASK = 0xf, /* an enum mpi_object: what it makes or frees */
    LARGE_COUNTS = 1 << 4,
    PERSISTENT = 1 << 5,
    POLLS = 1 << 6,
    ONLY_LOOKS = 1 << 7, /* at a message or a request, which stays */
    SESSION = 1 << 8,
    MEETS = 1 << 9,       /* no rank leaves before all have entered, if there is data */
    SPREADS = 1 << 10,    /* the root's data */
    GATHERS = 1 << 11,    /* a share from each */
    SCATTERS = 1 << 12,   /* a share to each */
    TO_EACH = 1 << 13,    /* its buffer has a part for every rank */
    NEIGHBOURS = 1 << 14, /* of a topology, instead of all ranks */
    COLLECTIVE = 1 << 15, /* of a file call */
    UNNUMBERED = 1 << 16, /* not all members call it */
    FETCHES = 1 << 17,    /* from the target of a one-sided call */
};

/* It holds no pointer, so the loader has nothing to relocate in a process without MPI. */
struct mpi_function {
    char name[40];
    char signature[MOST_ARGUMENTS + 1];
    uint8_t family;
    uint32_t traits;
};

typedef uintptr_t word;
typedef int mpi_entry(word, word, word, word, word, word, word, word, word, word, word, word, word);

/* One exported name, from its first call on. */
struct mpi_binding {
    mpi_entry *_Atomic real; /* set last */
    const struct mpi_function *function;
    uint8_t position[64]; /* by letter, from 1; 0 if it has no such argument */
};

static inline size_t binding_position(const struct mpi_binding *binding, enum argument argument)
{
    return binding->position[argument % sizeof binding->position];
}

/* `anchor` is the library's PMPI_Comm_rank, or NULL. It comes before the first call. */
void hookline_internal_mpi_identify(const void *anchor);

/* Makes the call, and records it. `words` has a 0 and then the arguments, which it may change. */
int hookline_internal_mpi_call(const struct mpi_binding *binding, word *words,
                               uint64_t return_address, uint64_t sp, uint64_t frame_pointer);

#endif

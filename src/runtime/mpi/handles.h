/* The requests and objects that the program holds, by their handles. Any thread may use them.
 *
 * A library may hand out one handle many times, as for all sends that finish at once, and another
 * thread may get a handle as soon as it is freed. So a handle may have several entries. */
#ifndef HOOKLINE_RUNTIME_MPI_HANDLES_H
#define HOOKLINE_RUNTIME_MPI_HANDLES_H

#include "runtime/mpi/function.h"
#include "runtime/mpi/members.h"

enum operation_flag {
    OPERATION_SENDS = 1 << 0,
    OPERATION_RECEIVES = 1 << 1,
    OPERATION_SIZE_KNOWN = 1 << 2, /* of what it receives; there is no status to tell */
    OPERATION_ONE_BUFFER = 1 << 3, /* for both directions */
    OPERATION_PAYLOAD = 1 << 4,    /* it has bytes, but no peer */
    OPERATION_COLLECTIVE = 1 << 5,
    OPERATION_UNNUMBERED = 1 << 6,
    OPERATION_UNTRACEABLE = 1 << 7, /* on whom it depends */
    OPERATION_ONLY_LOOKS = 1 << 8,
    OPERATION_PERSISTENT = 1 << 9,
    OPERATION_ACTIVE = 1 << 10,
};

/* A transfer or a collective, from its start to its completion. Ranks are world ranks. */
struct operation {
    struct mpi_site *starter;
    struct handle *object; /* a request holds a reference to it */
    uint64_t sent_bytes, received_bytes;
    uint64_t posted_ticks;
    int32_t destination, source, tag;
    uint32_t sequence;
    uint32_t flags;
    uint32_t channel; /* of its communicator, if it is traced */
};

struct handle {
    struct handle *next;
    word value;
    uint64_t made_ticks;
    uint64_t *live_count; /* in the site that made it, or NULL */
    enum mpi_object kind;
    int references; /* the table's, and those of requests */
    union {
        struct operation operation; /* of a request; a message has only source and channel */
        struct members members;     /* of a communicator, window or file */
    };
};

/* A zeroed entry with one reference, or NULL if there is no room. */
struct handle *handles_new(enum mpi_object kind, word value, uint64_t made_ticks);
void handles_insert(struct handle *handle);

/* The newest entry, or NULL. */
struct handle *handles_find(enum mpi_object kind, word value);

/* The newest that was made by then, or NULL. It leaves the table, with its reference, unless it is
 * a persistent request that is only completed. */
struct handle *handles_take(enum mpi_object kind, word value, uint64_t before_ticks,
                            bool only_completed);

void handles_retain(struct handle *handle);
void handles_release(struct handle *handle);

/* Frees the groups that we hold, which some libraries would report as the program's leaks. */
void handles_forget_members(void);

#endif

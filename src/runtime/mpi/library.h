/* The MPI library in this process: its binary interface, and the local queries that we make. */
#ifndef HOOKLINE_RUNTIME_MPI_LIBRARY_H
#define HOOKLINE_RUNTIME_MPI_LIBRARY_H

#include "runtime/mpi/function.h"

enum { MOST_STATUS_BYTES = 64 };

enum predefined {
    WORLD,
    NULL_COMMUNICATOR,
    EMPTY_GROUP,
    NO_OPERATION,
    BYTE_TYPE,
    PREDEFINED_COUNT
};

struct arrival {
    uint64_t bytes;
    int source; /* in the communicator */
    int tag;
    bool cancelled;
};

/* What a family of libraries has in its mpi.h. */
struct mpi_interface {
    const char *mark; /* a symbol that only they define */
    uint8_t handle_bytes, status_bytes;
    int any_source, no_process;
    word in_place, ignored_status;
    struct {
        const char *symbol; /* whose address it is, or else: */
        word value;
    } predefined[PREDEFINED_COUNT];
    int cartesian, graph, thread_multiple;
};

enum query {
    QUERY_COMM_GROUP,
    QUERY_COMM_REMOTE_GROUP,
    QUERY_COMM_TEST_INTER,
    QUERY_WIN_GROUP,
    QUERY_FILE_GROUP,
    QUERY_GROUP_SIZE,
    QUERY_GROUP_RANK,
    QUERY_GROUP_TRANSLATE,
    QUERY_GROUP_FREE,
    QUERY_SESSION_GROUP,
    QUERY_TYPE_SIZE,
    QUERY_THREAD_LEVEL,
    QUERY_TOPOLOGY,
    QUERY_DIMENSIONS,
    QUERY_GRAPH_NEIGHBOURS,
    QUERY_DISTRIBUTED_NEIGHBOURS,
    QUERY_STATUS_ELEMENTS,
    QUERY_STATUS_CANCELLED,
    QUERY_COUNT
};

struct mpi_library {
    bool known; /* set last; the rest is zero without it */
    struct mpi_interface interface;
    struct arrival (*read_status)(const void *status);
    word predefined[PREDEFINED_COUNT];
    int (*queries[QUERY_COUNT])(word, word, word, word, word);
    const char *path;
};

extern struct mpi_library mpi_library __attribute__((visibility("hidden")));

/* A program may hold its own copy of a library's variable, which is then the one in use. */
word library_address_of(void *library, const char *name);

/* Whether it succeeded. Only for handles that MPI has accepted, since errors are fatal by default.
 */
#define LIBRARY_ASK(...) LIBRARY_ASK_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define LIBRARY_ASK_PADDED(query, a, b, c, d, e, ...)                                              \
    (mpi_library.queries[query] &&                                                                 \
     mpi_library.queries[query]((word)(a), (word)(b), (word)(c), (word)(d), (word)(e)) == 0)

/* A handle that is an int leaves the rest of its register undefined. */
static inline word handle_in(word argument)
{
    return mpi_library.interface.handle_bytes == 4 ? (uint32_t)argument : argument;
}

static inline word handle_at(word array, size_t index)
{
    return mpi_library.interface.handle_bytes == 4 ? ((const uint32_t *)array)[index]
                                                   : ((const word *)array)[index];
}

/* A file is a pointer in every MPI. */
static inline word object_at(enum mpi_object kind, word place)
{
    return kind == OBJECT_FILE ? *(const word *)place : handle_at(place, 0);
}

/* A type may be anything where the count is 0. */
static inline uint64_t library_bytes(int64_t count, word type)
{
    int64_t size = 0;
    return count > 0 && LIBRARY_ASK(QUERY_TYPE_SIZE, type, &size) && size > 0
               ? (uint64_t)count * (uint64_t)size
               : 0;
}

#endif

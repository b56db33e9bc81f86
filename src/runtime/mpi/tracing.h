/* MPI's part of a thread's trace. These are called only for a thread that is traced. */
#ifndef HOOKLINE_RUNTIME_MPI_TRACING_H
#define HOOKLINE_RUNTIME_MPI_TRACING_H

#include "format/mpi.h"
#include "runtime/trace/writer.h"

struct mpi_call;
struct mpi_thread;
struct operation;

enum { SKIPPED_SLOTS = 1024 };

/* Messages are matched by their order, so those that the trace leaves out are still counted. */
struct skipped_messages {
    uint64_t count, first_ticks;
    uint32_t peer, tag, channel;
    enum entry_type type;
};

struct mpi_tracing {
    struct trace_writer *writer; /* NULL if the thread is not traced */
    uint64_t call_ticks;         /* of the call that the next two describe */
    uint64_t other_bytes;
    bool is_paused;
    const struct mpi_site *polled_site; /* of the last entry, if more polls may join it */
    uint64_t polled_calls;              /* that site's count then */
    uint64_t uncounted_ticks;           /* when `skipped` was too small, or 0 */
    size_t skipped_count;
    struct skipped_messages skipped[SKIPPED_SLOTS];
};

void tracing_describe(const struct mpi_call *call, struct operation *operation);
void tracing_begin_operation(const struct mpi_call *call, struct operation *operation);
void tracing_receive(const struct mpi_call *call, const struct operation *operation, int32_t source,
                     uint64_t bytes, const void *status);

/* After those, and before spans_leave. */
void tracing_leave(const struct mpi_call *call);

/* A loop of polls is one event, which must not straddle a region's beginning or end. */
void tracing_end_polls(struct mpi_thread *thread);

#endif

/* Snapshots by ptrace, where perf is refused. A thread is traced only from the request until it has
 * been copied, and the kernel lets it go if the calling thread ends in between. */
#ifndef HOOKLINE_ATTACH_TRACER_H
#define HOOKLINE_ATTACH_TRACER_H

#include "attach/thread_copy.h"

bool tracer_is_allowed(int tid);

/* Asks a running thread to stop. SIGCHLD tells when it has. */
void tracer_request(int tid);

/* Whether a thread that was asked has yet to be collected. */
bool tracer_is_waiting(void);

/* Copies a thread that has stopped, and lets it go. Returns its ID, or 0 if there is none. */
int tracer_collect(struct thread_copy *snapshot);

/* A stop cuts a large transfer through a pipe or socket short, so threads that have lately been
 * seen at one are spared, and so are those that have hardly been seen yet. A zeroed history is
 * empty. */
struct transfer_history {
    uint64_t bytes, calls;
    uint64_t spared_until_ns;
};

/* To be called at each look at a thread that has run. `call` is the one it is blocked in, or -1. */
bool tracer_must_spare(struct transfer_history *history, int pid, int tid, long call,
                       uint64_t cpu_ns);

#endif

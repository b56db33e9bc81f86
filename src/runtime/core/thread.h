/* Threads and their slots. A slot holds what is recorded of one thread at a time. */
#ifndef HOOKLINE_RUNTIME_THREAD_H
#define HOOKLINE_RUNTIME_THREAD_H

#include <stdatomic.h>

#include "runtime/footprint/footprint.h"
#include "runtime/locks/lock_waits.h"
#include "runtime/openmp/teams.h"
#include "runtime/regions/regions.h"
#include "runtime/sample/sampler.h"
#include "runtime/trace/writer.h"
#include "runtime/waits/waits.h"

struct thread_start {
    void *(*routine)(void *);
    void *argument;
    size_t stack_bytes; /* 0 if unknown */
    bool blocks_sample_signal;
    bool float_traps_chosen;
};

/* Only the thread that has the slot writes it, and before that the thread that creates it. */
struct thread {
    struct regions regions;
    atomic_bool taken;
    uint32_t slot;
    struct thread_item *item;
    struct thread_start start;
    char *signal_stack;
    struct lock_request lock_request;
    struct waits waits;
    struct mpi_thread *mpi; /* NULL until it calls MPI */
    struct footprint footprint;
    struct heap_thread *heap; /* NULL until it allocates */
    struct io_thread *io;     /* NULL until it does I/O */
    bool io_refused, arcs_refused;
    struct arc_table *arcs;        /* NULL until it calls code that was compiled with -pg */
    struct call_paths *call_paths; /* the same, with -finstrument-functions */
    struct sampler sampler;
    struct teams teams;
    struct trace_writer trace;
};

/* NULL on a thread that is not recorded. */
extern _Thread_local struct thread *thread_current;

bool threads_prepare(void);

/* These are safe in a signal handler. */

/* A free slot, or NULL. thread_enter or thread_release must follow. */
struct thread *thread_reserve(void);
void thread_release(struct thread *thread);

/* Records the calling thread, which has just started, until it ends. */
void thread_enter(struct thread *thread);

/* The same for the thread that starts the recording, and, outside signal handlers, for one whose
 * start we did not see. */
void thread_adopt_first(void);
struct thread *thread_adopt(void);

bool threads_were_several(void);

/* NULL for a slot that no thread has now. */
struct thread *thread_in_slot(uint32_t slot);

/* NULL for any number that is no slot's. */
struct thread_item *thread_item_in_slot(uint32_t slot);

/* By the kernel's ID. NOBODY if there is none. */
uint16_t thread_slot_with_id(int tid);

/* Of the calling thread. The size is 0 if it is unknown. */
struct stack_extent {
    uint64_t top, bytes;
};

struct stack_extent thread_stack_extent(void);

/* The part that is sure to be its own. */
struct stack_extent thread_stack_readable(void);

/* Brings every thread's CPU time up to date, as the process ends. */
void threads_settle(void);

/* In a forked child, whose slots belong to its parent's arena. */
void threads_forget(void);

/* A thread_finder for this process. */
static inline const struct thread_item *thread_item_finder(const void *unused, uint32_t slot)
{
    (void)unused;
    return thread_item_in_slot(slot);
}

#endif

/* One thread's counters. Unless it says otherwise, each function is safe in a signal handler and is
 * for that thread alone. */
#ifndef HOOKLINE_RUNTIME_COUNTERS_H
#define HOOKLINE_RUNTIME_COUNTERS_H

#include <stdatomic.h>

#include "arena/sample_tree.h"
#include "link/counter_list.h"

struct counter_ring {
    struct perf_event_mmap_page *page; /* or NULL */
    uint64_t head;                     /* as last read */
    struct counter_sample last;
};

struct counters {
    struct counter_item *items; /* NULL if none were asked for */
    atomic_bool busy;           /* whoever set it may use the rest */
    struct sample_tree sums;
    uint64_t region_ticks; /* the thread's, when the rings were last read */
    struct counter_ring rings[COUNTER_LIMIT];
};

/* Once, for the process. Not for signal handlers. */
void counters_prepare(void);

/* Any thread may open a new slot's. */
void counters_open(struct counters *counters, uint32_t slot);

void counters_start(struct counters *counters, const struct thread_item *thread);

/* Any thread may, with an unwinder of its own, since a sleeping one gets no tick. */
void counters_collect(struct counters *counters, const struct thread_item *thread,
                      struct unwinder *unwinder);

void counters_stop(struct counters *counters);

#endif

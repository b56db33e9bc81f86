/* How much of a thread's CPU time it used while paused. It is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_PAUSED_CPU_H
#define HOOKLINE_RUNTIME_PAUSED_CPU_H

#include "format/arena.h"

struct paused_cpu {
    uint64_t ticks, paused_ticks, cpu_ns; /* at the last reading */
    uint64_t least_ns, likely_ns, most_ns;
};

void paused_cpu_start(struct paused_cpu *paused, const struct thread_item *item);

/* After each new reading of the item's CPU time. */
void paused_cpu_update(struct paused_cpu *paused, struct thread_item *item);

#endif

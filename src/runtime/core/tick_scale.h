/* One thread's conversion between ticks and the clock of timelines. It uses no floating point,
 * whose flags and traps are the program's. */
#ifndef HOOKLINE_RUNTIME_TICK_SCALE_H
#define HOOKLINE_RUNTIME_TICK_SCALE_H

#include "format/process.h"

/* A zeroed one is ready. */
struct tick_scale {
    struct moment anchor; /* with the time since the epoch */
    uint64_t renewal_ticks;
    uint64_t ns_per_tick, ticks_per_ns; /* with 32 bits of fraction */
};

uint64_t tick_scale_epoch_ns(struct tick_scale *scale, uint64_t ticks);

/* A length of time. It comes after the first call of the above. */
uint64_t tick_scale_ticks(const struct tick_scale *scale, uint64_t ns);

#endif

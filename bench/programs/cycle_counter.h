#ifndef BENCH_CYCLE_COUNTER_H
#define BENCH_CYCLE_COUNTER_H

#include <stdint.h>

/* The benchmark's own copy, so that its floors do not move when the runtime changes. */
static inline uint64_t cycle_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

#endif

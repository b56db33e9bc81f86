/* Work of a known length. Each phase measures itself and prints "NAME SECONDS", so that tests
 * compare with what happened, however busy the machine was. */
#ifndef HOOKLINE_TESTS_SPIN_H
#define HOOKLINE_TESTS_SPIN_H

#include <stdio.h>
#include <time.h>

#define INLINED static inline __attribute__((always_inline, unused))

/* Keeps its own name and frame: no inlining, and no folding with an identical function. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

INLINED double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

INLINED double cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

INLINED double wall_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* Returns the CPU seconds that it really took. */
INLINED double spin(double seconds)
{
    double start = cpu_seconds(), spent;
    do {
        for (volatile int step = 0; step < 300000; step++) /* the hot line */
            continue;
        spent = cpu_seconds() - start;
    } while (spent < seconds);
    return spent;
}

#define QUOTED(name) #name
#define PHASE(name, seconds)                                                                       \
    APART static void name(void)                                                                   \
    {                                                                                              \
        printf(QUOTED(name) " %f\n", spin(seconds));                                               \
    }

#endif

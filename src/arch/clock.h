/* Clocks, read without libc. All of it is safe in a signal handler. */
#ifndef HOOKLINE_ARCH_CLOCK_H
#define HOOKLINE_ARCH_CLOCK_H

#include <sys/time.h>
#include <time.h>

#include "arch/arch.h"
#include "format/process.h"

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

static inline uint64_t ns_from_timespec(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

/* Returns 0 for a clock that does not exist, such as that of a thread that has ended. */
static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    RAW_CALL(SYS_clock_gettime, clock, &now);
    return ns_from_timespec(now);
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static inline uint64_t ns_from_timeval(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

static inline void clock_sleep(uint64_t ns)
{
    struct timespec length = timespec_from_ns(ns);
    RAW_CALL(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &length, 0);
}

/* Takes the tightest of a few readings, because the thread may be preempted between the clocks. */
static inline struct moment clock_moment(uint32_t process_flags)
{
    struct moment best = {0};
    uint64_t best_gap = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = arch_counter();
        uint64_t ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t gap = arch_counter() - before;
        if (gap <= best_gap) {
            best =
                (struct moment){ns, process_flags & PROCESS_CYCLE_COUNTER ? before + gap / 2 : ns};
            best_gap = gap;
        }
    }
    return best;
}

#endif

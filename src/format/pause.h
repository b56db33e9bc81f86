/* The pause clock: one word that says whether a process is paused, and for how long it has been in
 * all. So a pause or a resume is one atomic step, and whoever times something notes that sum at
 * both ends and leaves the difference out.
 *
 * While the process is measured, the word is the sum of its paused ticks: 0 if it has never paused.
 * While it is paused, the word has PAUSE_BIT, and the ticks at that pause less the sum until then.
 */
#ifndef HOOKLINE_FORMAT_PAUSE_H
#define HOOKLINE_FORMAT_PAUSE_H

#include "format/process.h"

#define PAUSE_BIT (1ULL << 63)

/* What a thread leaves out. Each `at_` field is the sum of paused ticks at a moment that
 * thread_item holds. */
struct thread_pauses {
    uint64_t at_region, at_mpi, at_start, at_release;
    uint64_t finished_ticks;
    uint64_t cpu_ns;
    uint64_t samples, whole_samples;
};

static inline uint64_t pause_clock_read(const struct process_info *info)
{
    return __atomic_load_n(&info->pause_clock, __ATOMIC_RELAXED);
}

static inline bool pause_is_on(const struct process_info *info)
{
    return pause_clock_read(info) & PAUSE_BIT;
}

/* `ticks` is the moment at which the clock was read. */
static inline uint64_t pause_sum(uint64_t clock, uint64_t ticks)
{
    return clock & PAUSE_BIT ? saturating_difference(ticks, clock & ~PAUSE_BIT) : clock;
}

/* How much was paused between a moment at which the sum was `sum_then`, and now. Another thread may
 * turn the clock just as it is read, so the result is held to the time that has passed. */
static inline uint64_t pause_since(uint64_t clock, uint64_t sum_then, uint64_t then, uint64_t now)
{
    uint64_t paused = saturating_difference(pause_sum(clock, now), sum_then);
    return paused < now - then ? paused : now - then;
}

/* Whether any time was measured between two readings. */
static inline bool pause_measured_between(uint64_t earlier_clock, uint64_t clock)
{
    return !(clock & PAUSE_BIT) || clock != earlier_clock;
}

/* For an image that has not begun to record. */
static inline void pause_from_start(struct process_info *info, bool paused)
{
    info->pause_clock = paused ? PAUSE_BIT | info->started.ticks : 0;
    info->pause_state = paused;
}

/* Any thread, a signal handler or the keeper may. It does nothing if that is the state already. */
static inline void pause_set(struct process_info *info, bool paused, uint64_t ticks)
{
    uint64_t clock = pause_clock_read(info);
    if (paused == !!(clock & PAUSE_BIT))
        return;
    uint64_t turned = saturating_difference(ticks, clock & ~PAUSE_BIT) | (paused ? PAUSE_BIT : 0);
    if (__atomic_compare_exchange_n(&info->pause_clock, &clock, turned, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        __atomic_store_n(&info->pause_state, paused, __ATOMIC_RELAXED);
}

#endif

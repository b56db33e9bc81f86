/* Very short, very frequent regions are timed on a random subset of their calls.
 *
 * The time of an untimed call reaches the self time of the timed region around it, its lender. So
 * the call takes its typical time from there, and never more than there is: no time is made or
 * lost, and none goes negative. Whoever sees the thread during such a call, a sample or the keeper,
 * leaves the moment in thread_item. If the call goes on after that, it gets the time itself. */
#ifndef HOOKLINE_RUNTIME_BRIEF_CALLS_H
#define HOOKLINE_RUNTIME_BRIEF_CALLS_H

#include "runtime/regions/regions.h"

/* Switches the subset on for a thread, unless something needs the time of every call. */
void brief_calls_start(struct regions *regions);

/* Calls that are open and untimed are timed from now on. */
void brief_calls_resume_timing(struct regions *regions);

/* These read the clock, and learn which steps are brief. */
void brief_calls_push_timed(struct regions *regions, struct region_step *step);
void brief_calls_pop_timed(struct regions *regions);

static inline bool brief_calls_were_sighted(const struct regions *regions)
{
    return __atomic_load_n(&regions->item->sighted_ticks, __ATOMIC_RELAXED);
}

/* The moment that the untimed calls have reached by their estimates. */
static inline uint64_t brief_calls_ticks(const struct regions *regions)
{
    return regions->item->region_ticks + 1 + regions->brief.lent_ticks;
}

static inline void brief_calls_settle(struct regions *regions, struct region_step *lender)
{
    region_node_of(regions, lender)->self_ticks -= regions->brief.lent_ticks;
    lender->pace.self_ticks -= regions->brief.lent_ticks;
    regions->brief.lent_ticks = 0;
}

#endif

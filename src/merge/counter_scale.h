/* Estimates what a counter would have counted had it never been switched out for another. */
#ifndef HOOKLINE_MERGE_COUNTER_SCALE_H
#define HOOKLINE_MERGE_COUNTER_SCALE_H

#include "format/events.h"

static inline uint64_t counter_scale(const struct counter_item *counter, uint64_t count)
{
    long double scaled = (long double)count * counter->weight;
    if (counter->running_ns && counter->running_ns < counter->enabled_ns)
        scaled = scaled * counter->enabled_ns / counter->running_ns + 0.5L;
    return scaled < (long double)INT64_MAX ? (uint64_t)scaled : INT64_MAX;
}

#endif

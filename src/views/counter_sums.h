/* The events of each counter, by function and region. */
#ifndef HOOKLINE_VIEWS_COUNTER_SUMS_H
#define HOOKLINE_VIEWS_COUNTER_SUMS_H

#include "views/view.h"

struct counter_facts {
    uint32_t function; /* that has its name */
    const char *name;
    uint64_t threads, refusals, drops, enabled_ns, running_ns;
};

/* Of the counters that the chosen threads were asked for. */
struct counter_set {
    struct counter_facts items[COUNTER_LIMIT];
    size_t count;
};

struct counter_set counter_set_of(const struct report *report);

static inline bool counter_is_scaled(const struct counter_facts *counter)
{
    return counter->running_ns < counter->enabled_ns - counter->enabled_ns / 1000;
}

struct counts {
    double events[COUNTER_LIMIT];
    double cpu_ns;
};

struct counter_sums {
    struct counter_set set;
    struct counts all;
    struct counts *self, *total; /* by function */
};

/* counter_sums_free must follow. */
struct counter_sums counter_sums_make(const struct report *report);
void counter_sums_free(struct counter_sums *sums);

#endif

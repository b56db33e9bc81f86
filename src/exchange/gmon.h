/* GNU gprof's gmon.out: times and calls by link-time address, in one executable. */
#ifndef HOOKLINE_EXCHANGE_GMON_H
#define HOOKLINE_EXCHANGE_GMON_H

#include <stdint.h>
#include <stdio.h>

#include "base/array.h"

struct gmon_time {
    uint64_t address, ns;
};

struct gmon_arc {
    uint64_t caller, callee, count;
};

struct gmon {
    ARRAY(struct gmon_time) times; /* by address; at least one, since gprof wants a histogram */
    ARRAY(struct gmon_arc) arcs;
};

void gmon_print(FILE *out, const struct gmon *gmon);

#endif

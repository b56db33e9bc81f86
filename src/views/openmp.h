/* What the `openmp` view offers to others. */
#ifndef HOOKLINE_VIEWS_OPENMP_H
#define HOOKLINE_VIEWS_OPENMP_H

#include "views/view.h"

extern const struct view openmp_view;

/* Times are sums over the chosen ranks that ran a parallel region. All is 0 if none did. */
struct openmp_totals {
    int threads; /* the most in any rank */
    int ranks;
    uint64_t wall_ns;
    uint64_t serial_ns;                    /* of that, outside all parallel regions */
    uint64_t work_ns, barrier_ns, lock_ns; /* inside them, summed over threads too */
};

struct openmp_totals openmp_totals(const struct report *report);

/* The rows of `openmp_threads` in JSON. */
json_t *openmp_thread_rows(const struct report *report);

#endif

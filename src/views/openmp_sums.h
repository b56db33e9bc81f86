/* Adds up the costs of parallel regions by their place in the source, and by thread. */
#ifndef HOOKLINE_VIEWS_OPENMP_SUMS_H
#define HOOKLINE_VIEWS_OPENMP_SUMS_H

#include "profile/user_place.h"
#include "views/openmp.h"

struct team_times {
    uint64_t inside_ns;
    uint64_t barrier_ns, lock_ns; /* parts of that */
    uint64_t serial_ns;           /* only for the run as a whole */
};

static inline uint64_t team_work_ns(const struct team_times *times)
{
    return saturating_difference(times->inside_ns, times->barrier_ns + times->lock_ns);
}

/* By thread number. */
typedef ARRAY(struct team_times) thread_times;

struct parallel_region {
    struct user_place place;
    uint64_t calls, wall_ns;
    int threads;                         /* the most in any rank */
    uint64_t mean_work_ns, most_work_ns; /* of a rank's threads, summed over ranks */
    thread_times by_thread, in_this_rank;
};

struct openmp_sums {
    ARRAY(struct parallel_region) regions; /* longest first */
    thread_times by_thread;
    struct openmp_totals totals;
};

struct openmp_sums openmp_sums_of(const struct report *report);
void openmp_sums_free(struct openmp_sums *sums);

#endif

/* What a running job did in the last seconds, from one snapshot after another. */
#ifndef HOOKLINE_LIVE_ACTIVITY_H
#define HOOKLINE_LIVE_ACTIVITY_H

#include "live/rank_state.h"
#include "live/readings.h"
#include "live/snapshot.h"

struct rank_activity {
    const struct cast_member *member; /* in the current snapshot */
    struct process_info info;
    int rank;
    uint64_t age_ns;
    struct rank_state state;
    /* Rates are from `base` to `latest`. `next_base` takes over once it is old enough. */
    struct reading base, next_base, latest;
};

struct activity {
    struct running *running;
    struct snapshot snapshot;
    struct reading_names names;
    ARRAY(struct rank_activity) ranks; /* in their order */
    bool has_ended;                    /* then the ranks are as they were last seen */
    size_t silent_count;               /* of the nodes, if the last refresh asked them all */
    uint64_t refresh_count, due_ns;    /* when another refresh can be afforded */
    double most_communicators;
};

void activity_open(struct activity *activity, struct running *running);
void activity_refresh(struct activity *activity, enum snapshot_reach reach);
void activity_close(struct activity *activity);

static inline uint64_t activity_span_ns(const struct rank_activity *rank)
{
    return saturating_difference(rank->latest.ns, rank->base.ns);
}

/* In cores, and as a share of the time. Both are 0 for a rank that has ended. */
double activity_cpu(const struct rank_activity *rank);
double activity_mpi_share(const struct rank_activity *rank);

/* Of some ranks that follow each other, largest first: per second, or for communicators as they are
 * now. The caller frees the items. */
amounts activity_amounts(const struct rank_activity *ranks, size_t count, enum measure measure);

#endif

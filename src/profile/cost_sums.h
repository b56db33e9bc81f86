/* Adds up costs by context and metric, in the order in which each pair first comes. */
#ifndef HOOKLINE_PROFILE_COST_SUMS_H
#define HOOKLINE_PROFILE_COST_SUMS_H

#include "profile/profile.h"

typedef ARRAY(uint32_t) sum_places; /* by context: an index in `sums` plus one, or 0 */

/* A zeroed one is empty. */
struct cost_summing {
    ARRAY(sum_places) places; /* by metric */
    cost_list sums;
};

void cost_summing_add(struct cost_summing *summing, const struct cost *cost);

/* Leaves it empty. The caller frees the items. */
cost_list cost_summing_finish(struct cost_summing *summing);

#endif

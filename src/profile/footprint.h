/* One process's resident memory over time, and its threads' stacks and waits for a core. */
#ifndef HOOKLINE_PROFILE_FOOTPRINT_H
#define HOOKLINE_PROFILE_FOOTPRINT_H

#include "format/footprint.h"
#include "profile/profile.h"

struct profile_footprint {
    ARRAY(struct resident_point) points; /* in order of time */
    ARRAY(struct resident_rise) rises;
    ARRAY(struct thread_footprint) threads;
};

/* Damage leaves a list empty, and sets `costs_damaged`. */
struct profile_footprint profile_footprint(struct profile *profile,
                                           const struct profile_process *process);
void profile_footprint_free(struct profile_footprint *footprint);

#endif

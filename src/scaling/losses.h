/* Wall seconds that a size takes beyond perfect scaling of the base. A gain is negative. */
#ifndef HOOKLINE_SCALING_LOSSES_H
#define HOOKLINE_SCALING_LOSSES_H

#include "scaling/series.h"

double loss_in_all(const struct series *series, const struct measures *measures);

/* To waiting for a core. */
double loss_by_starving(const struct series *series, const struct measures *measures);

/* Whether the runs hold what loss_of_part needs. */
bool losses_are_divided(const struct series *series, const struct measures *measures);
double loss_of_part(const struct series *series, const struct measures *measures,
                    enum time_part part);

/* Rows of name, lost_s, work_s, wait_s, uneven_s, harm_s and times_s, for the routines that lose or
 * gain anything notable. The worst come first. */
json_t *losses_by_routine(const struct series *series, const struct measures *measures,
                          enum routine_kind kind);

/* The largest size whose times can be trusted, or else the largest. */
const struct series_size *losses_telling_size(const struct series *series);

#endif

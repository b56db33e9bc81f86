/* Where scaling stops and why, in sentences. */
#ifndef HOOKLINE_SCALING_VERDICT_H
#define HOOKLINE_SCALING_VERDICT_H

#include "scaling/series.h"

/* The first size that scales badly, or NULL. */
const struct series_size *verdict_stop(const struct series *series);

/* An array of texts. */
json_t *verdict_sentences(const struct series *series);

/* Rows of kind, label and lost_s, in the order of enum time_part; or null. */
json_t *verdict_causes(const struct series *series, const struct measures *measures);

#endif

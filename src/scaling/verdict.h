/* Where scaling stops and why, in sentences. */
#ifndef HOOKLINE_SCALING_VERDICT_H
#define HOOKLINE_SCALING_VERDICT_H

#include "scaling/study.h"

/* The first size that scales badly, or NULL. */
const struct study_size *verdict_stop(const struct study *study);

/* An array of texts. */
json_t *verdict_sentences(const struct study *study);

/* Rows of kind, label and lost_s, in the order of enum time_part; or null. */
json_t *verdict_causes(const struct study *study, const struct measures *measures);

#endif

/* What may make a series mislead. */
#ifndef HOOKLINE_SCALING_WARNINGS_H
#define HOOKLINE_SCALING_WARNINGS_H

#include "scaling/series.h"

/* Rows as notes_gather gives them. */
json_t *warnings_gather(const struct series *series);

#endif

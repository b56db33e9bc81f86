/* What may make a study mislead. */
#ifndef HOOKLINE_SCALING_WARNINGS_H
#define HOOKLINE_SCALING_WARNINGS_H

#include "scaling/study.h"

/* Rows as notes_gather gives them. */
json_t *warnings_gather(const struct study *study);

#endif

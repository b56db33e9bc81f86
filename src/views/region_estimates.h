/* The marks of regions whose time comes from a subset of their calls. */
#ifndef HOOKLINE_VIEWS_REGION_ESTIMATES_H
#define HOOKLINE_VIEWS_REGION_ESTIMATES_H

#include "base/json.h"

#define ESTIMATE_KEYS "timed_share,self_estimated"
#define ESTIMATE_NOTE "estimated-regions"

/* Sets the ESTIMATE_KEYS. `untimed_inside` counts the calls of the regions directly inside. */
void row_set_estimate(json_t *row, uint64_t calls, uint64_t untimed, uint64_t untimed_inside);

/* Sets `key` to the text of the key `from`, with the row's mark after it if it has one. */
void row_mark_estimate(json_t *row, const char *key, const char *from);

/* From the rows of the regions view. */
void notes_add_estimates(json_t *notes, const json_t *regions);

#endif

/* The parts of the summary that take a pass over all ranks. The merge of a large run makes them
 * once, with the code that would otherwise make them for each report. */
#ifndef HOOKLINE_VIEWS_DIGEST_H
#define HOOKLINE_VIEWS_DIGEST_H

#include "views/view.h"

/* The merge's own pass over the ranks gives these two. */
#define DIGEST_TOP_FUNCTIONS "top_functions"
#define DIGEST_REGIONS "regions"

#define DIGEST_FINDINGS "findings"
#define DIGEST_NOTES "notes"
#define DIGEST_OVERALL "overall"
#define DIGEST_REPLACES_GMON "replaces_gmon"

/* A new object with the other parts. */
json_t *digest_make(const struct report *report);

/* A copy of a part, which is an array. NULL if it is not stored, or not the whole run is asked for.
 */
json_t *digest_part(const struct report *report, const char *name);

#endif

/* The part of a comparison that text and Markdown show, as tables of text. */
#ifndef HOOKLINE_COMPARE_DIGEST_H
#define HOOKLINE_COMPARE_DIGEST_H

#include "base/json.h"

#define DIGEST_LEGEND "A percentage marks a change beyond the known noise."

/* Objects of `title`, `omitted` (a count) and `rows`, whose keys are `base`, `new`, `delta`,
 * `margin`, `percent`, `what` and `name`. */
json_t *digest_tables(const json_t *comparison, size_t row_limit);

/* Sentences, of which there are few however many runs there are. */
json_t *digest_warnings(const json_t *comparison);
json_t *digest_differences(const json_t *comparison);

#endif

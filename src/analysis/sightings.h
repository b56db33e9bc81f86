/* When one thread was seen, and where: by its own samples, or by the keeper while it was blocked.
 */
#ifndef HOOKLINE_ANALYSIS_SIGHTINGS_H
#define HOOKLINE_ANALYSIS_SIGHTINGS_H

#include "base/array.h"
#include "format/span.h"

/* `what` is a context of the run. The caller frees the items. */
typedef ARRAY(struct span) sightings;

/* Among items that begin with a span, in order, the first that ends at or after the time; or NULL.
 */
const void *spans_from(const void *items, size_t count, size_t item_bytes, uint64_t ns);

/* After the last addition, and before any search. */
void sightings_sort(sightings *seen);

/* The context of the sighting that is nearest to `at_ns` and lies between the bounds, or 0. */
uint32_t sightings_nearest(const sightings *seen, uint64_t at_ns, uint64_t earliest_ns,
                           uint64_t latest_ns);

#endif

#include "analysis/sightings.h"

#include "format/process.h"

static int by_end(const void *first, const void *second)
{
    return COMPARE(((const struct span *)first)->end_ns, ((const struct span *)second)->end_ns);
}

void sightings_sort(sightings *seen)
{
    size_t in_order = 1; /* mostly all are */
    while (in_order < seen->count &&
           seen->items[in_order - 1].end_ns <= seen->items[in_order].end_ns)
        in_order++;
    if (in_order < seen->count)
        ARRAY_SORT(seen, by_end);
}

const void *spans_from(const void *items, size_t count, size_t item_bytes, uint64_t ns)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (((const struct span *)((const char *)items + middle * item_bytes))->end_ns < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? (const char *)items + low * item_bytes : NULL;
}

uint32_t sightings_nearest(const sightings *seen, uint64_t at_ns, uint64_t earliest_ns,
                           uint64_t latest_ns)
{
    if (!seen->items)
        return 0;
    const struct span *later = spans_from(seen->items, seen->count, sizeof *later, at_ns);
    size_t before = later ? (size_t)(later - seen->items) : seen->count;
    uint32_t context = 0;
    uint64_t distance_ns = UINT64_MAX;
    if (before && seen->items[before - 1].end_ns >= earliest_ns) {
        context = seen->items[before - 1].what;
        distance_ns = at_ns - seen->items[before - 1].end_ns;
    }
    if (!later)
        return context;
    uint64_t from_ns = later->detail == SPAN_SEEN_THROUGHOUT ? later->start_ns : later->end_ns;
    return from_ns <= latest_ns && saturating_difference(from_ns, at_ns) < distance_ns ? later->what
                                                                                       : context;
}

#include "analysis/sightings.h"

#include "format/process.h"

static int by_end(const void *first, const void *second)
{
    return COMPARE(((const struct span *)first)->end_ns, ((const struct span *)second)->end_ns);
}

void sightings_sort(sightings *seen)
{
    ARRAY_SORT(seen, by_end);
}

uint32_t sightings_nearest(const sightings *seen, uint64_t at_ns, uint64_t earliest_ns,
                           uint64_t latest_ns)
{
    size_t low = 0, high = seen->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (seen->items[middle].end_ns < at_ns)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t context = 0;
    uint64_t distance_ns = UINT64_MAX;
    if (low > 0 && seen->items[low - 1].end_ns >= earliest_ns) {
        context = seen->items[low - 1].what;
        distance_ns = at_ns - seen->items[low - 1].end_ns;
    }
    if (low < seen->count) {
        const struct span *later = &seen->items[low];
        uint64_t from_ns = later->detail == SPAN_SEEN_THROUGHOUT ? later->start_ns : later->end_ns;
        if (from_ns <= latest_ns && saturating_difference(from_ns, at_ns) < distance_ns)
            context = later->what;
    }
    return context;
}

/* A timeline is thinned as the runtime thins one that is full, so all ranks keep the same instants.
 */
#include <string.h>

#include "analysis/mpi_job.h"
#include "base/alloc.h"

/* Up to 2,048 ranks keep whole timelines. */
enum { JOB_SPANS = 1 << 23, WHOLE_TIMELINE = 4096, FEWEST_SPANS = 96 };

size_t mpi_job_span_limit(size_t process_count)
{
    size_t share = JOB_SPANS / (process_count ? process_count : 1);
    return share >= WHOLE_TIMELINE ? SIZE_MAX : share > FEWEST_SPANS ? share : FEWEST_SPANS;
}

/* The lowest level, from `level` up, at which no more than `limit` cover an instant. */
static unsigned fitting_level(const void *items, size_t count, size_t item_bytes, size_t limit,
                              unsigned level)
{
    size_t lost_at[65] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct span *span = (const void *)((const char *)items + i * item_bytes);
        uint64_t differing = span->start_ns ^ span->end_ns;
        lost_at[differing ? 64 - __builtin_clzll(differing) : 0]++;
    }
    unsigned fitting = 0;
    for (count -= lost_at[0]; count > limit && fitting < SPAN_LAST_LEVEL;)
        count -= lost_at[++fitting];
    return fitting > level ? fitting : level;
}

static void *shrunk(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    void *kept = alloc_zeroed(count, item_bytes);
    if (count)
        memcpy(kept, items, count * item_bytes);
    free(items);
    *capacity = count;
    return kept;
}

#define SHRINK(array, kept)                                                                        \
    ((array)->items = shrunk((array)->items, (array)->count = (kept), &(array)->capacity,          \
                             ARRAY_ITEM_BYTES(array)))

/* Spans share lists of partners. */
static void drop_unused_partners(struct mpi_caller *caller)
{
    __typeof__(caller->partners) kept = {0};
    uint32_t *moved_to = alloc_zeroed(caller->partners.count, sizeof *moved_to); /* plus one */
    ARRAY_EACH (item, &caller->spans) {
        if (item->span.detail != SPAN_PARTNERS)
            continue;
        const uint32_t *list = &caller->partners.items[item->target];
        if (!moved_to[item->target]) {
            moved_to[item->target] = (uint32_t)kept.count + 1;
            for (size_t i = 0; i <= *list; i++)
                ARRAY_PUSH(&kept, list[i]);
        }
        item->target = moved_to[item->target] - 1;
    }
    free(moved_to);
    free(caller->partners.items);
    caller->partners = kept;
}

/* The last span stays, since it may be a call that never ended. */
static void thin_caller(struct mpi_caller *caller, size_t limit)
{
    caller->level = fitting_level(caller->spans.items, caller->spans.count,
                                  sizeof *caller->spans.items, limit, caller->level);
    caller->level = fitting_level(caller->seen.items, caller->seen.count,
                                  sizeof *caller->seen.items, limit, caller->level);
    size_t kept = 0;
    ARRAY_EACH (item, &caller->spans)
        if (span_covers_instant(item->span.start_ns, item->span.end_ns, caller->level) ||
            item == &caller->spans.items[caller->spans.count - 1])
            caller->spans.items[kept++] = *item;
    SHRINK(&caller->spans, kept);
    kept = 0;
    ARRAY_EACH (sighting, &caller->seen)
        if (span_covers_instant(sighting->start_ns, sighting->end_ns, caller->level))
            caller->seen.items[kept++] = *sighting;
    SHRINK(&caller->seen, kept);
    drop_unused_partners(caller);
}

void mpi_process_thin(struct mpi_process *process, size_t span_limit)
{
    ARRAY_EACH (caller, &process->callers) {
        size_t limit = span_limit / process->callers.count;
        limit = limit > FEWEST_SPANS ? limit : FEWEST_SPANS;
        if (caller->spans.count > limit || caller->seen.count > limit)
            thin_caller(caller, limit);
    }
}

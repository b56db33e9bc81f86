#include "merge/handovers.h"

static int by_lock_and_time(const void *first, const void *second)
{
    const struct handover *a = first, *b = second;
    return a->lock != b->lock ? COMPARE(a->lock, b->lock) : COMPARE(a->ns, b->ns);
}

handovers handovers_of(const struct image *image)
{
    handovers all = {0};
    for (size_t slot = 0; slot < image->slots.count; slot++) {
        const struct sync_span *wait;
        for (size_t i = 0; (wait = image_item(&image->slots.items[slot], STREAM_SYNC_TIMELINE, i));
             i++)
            if (wait->lock)
                ARRAY_PUSH(&all, (struct handover){wait->lock, wait->span.end_ns, (uint16_t)slot});
    }
    ARRAY_SORT(&all, by_lock_and_time);
    return all;
}

const struct handover *handovers_next(const handovers *all, uint64_t lock, uint64_t ns)
{
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (by_lock_and_time(&all->items[middle], &(struct handover){lock, ns, 0}) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < all->count && all->items[low].lock == lock ? &all->items[low] : NULL;
}

#include "arena/timeline.h"

#include <string.h>

void timeline_open(struct timeline *timeline, struct stream stream, uint32_t most_items)
{
    *timeline = (struct timeline){
        .stream = stream,
        .most_items = most_items < TIMELINE_MOST_ITEMS ? most_items : TIMELINE_MOST_ITEMS,
        .level = SPAN_FIRST_LEVEL};
}

static struct span *item_at(const struct timeline *timeline, uint32_t index)
{
    return (struct span *)(timeline->blocks[index / TIMELINE_BLOCK_ITEMS] +
                           (size_t)(index % TIMELINE_BLOCK_ITEMS) * timeline->stream.item_bytes);
}

struct span *timeline_last(const struct timeline *timeline)
{
    return timeline->count ? item_at(timeline, timeline->count - 1) : NULL;
}

static bool add_block(struct timeline *timeline)
{
    static const char empty[TIMELINE_BLOCK_ITEMS * TIMELINE_ITEM_BYTES];
    if (timeline->stream.count >= timeline->most_items)
        return false;
    char **block = &timeline->blocks[timeline->stream.count / TIMELINE_BLOCK_ITEMS];
    *block = stream_append(&timeline->stream, empty, TIMELINE_BLOCK_ITEMS, NEED_DETAIL);
    return *block;
}

static struct span *put(struct timeline *timeline, const struct span *item)
{
    struct span *place = item_at(timeline, timeline->count++);
    if (place != item)
        memcpy(place, item, timeline->stream.item_bytes);
    place->level = (uint16_t)timeline->level;
    return place;
}

static void raise_level(struct timeline *timeline)
{
    uint32_t old_count = timeline->count;
    timeline->level++;
    timeline->count = 0;
    for (uint32_t index = 0; index < old_count; index++) {
        const struct span *item = item_at(timeline, index);
        if (span_covers_instant(item->start_ns, item->end_ns, timeline->level))
            put(timeline, item);
    }
    for (uint32_t index = timeline->count; index < old_count; index++)
        memset(item_at(timeline, index), 0, timeline->stream.item_bytes);
}

void *timeline_add(struct timeline *timeline, const struct span *item)
{
    while (span_covers_instant(item->start_ns, item->end_ns, timeline->level)) {
        if (timeline->count < timeline->stream.count || add_block(timeline))
            return put(timeline, item);
        if (!timeline->count || timeline->level == SPAN_LAST_LEVEL)
            break;
        raise_level(timeline);
    }
    return NULL;
}

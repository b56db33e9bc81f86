#include "runtime/sample/timeline.h"

void timeline_open(struct timeline *timeline, const struct arena *arena, uint32_t owner)
{
    timeline->stream = stream_open(arena, STREAM_TIMELINE, owner, sizeof(struct timeline_item));
}

static struct timeline_item *item_at(const struct timeline *timeline, uint32_t index)
{
    return &timeline->blocks[index / TIMELINE_BLOCK_ITEMS][index % TIMELINE_BLOCK_ITEMS];
}

/* Readers pass over items whose time is 0. */
static bool add_block(struct timeline *timeline)
{
    static const struct timeline_item empty[TIMELINE_BLOCK_ITEMS];
    uint32_t block = timeline->stream.count / TIMELINE_BLOCK_ITEMS;
    if (block == TIMELINE_BLOCKS)
        return false;
    timeline->blocks[block] =
        stream_append(&timeline->stream, empty, TIMELINE_BLOCK_ITEMS, NEED_DETAIL);
    return timeline->blocks[block];
}

static void thin_out(struct timeline *timeline)
{
    for (uint32_t index = 0; index < timeline->count; index++)
        *item_at(timeline, index) =
            index < timeline->count / 2 ? *item_at(timeline, 2 * index) : (struct timeline_item){0};
    timeline->count /= 2;
}

void timeline_add(struct timeline *timeline, struct timeline_item item, uint32_t *stride)
{
    if (++timeline->passed_over < *stride)
        return;
    timeline->passed_over = 0;
    if (timeline->count == timeline->stream.count && !add_block(timeline)) {
        if (!timeline->count)
            return;
        thin_out(timeline);
        *stride *= 2;
    }
    *item_at(timeline, timeline->count++) = item;
}

/* Writes one timeline of format/span.h. It is safe in a signal handler. */
#ifndef HOOKLINE_ARENA_TIMELINE_H
#define HOOKLINE_ARENA_TIMELINE_H

#include "arena/stream.h"

enum { TIMELINE_BLOCK_ITEMS = 64, TIMELINE_BLOCKS = 64 };
enum { TIMELINE_MOST_ITEMS = TIMELINE_BLOCK_ITEMS * TIMELINE_BLOCKS, TIMELINE_ITEM_BYTES = 64 };

struct timeline {
    struct stream stream;
    char *blocks[TIMELINE_BLOCKS];
    uint32_t count, most_items;
    unsigned level;
};

/* Items begin with a struct span, and have at most TIMELINE_ITEM_BYTES. */
void timeline_open(struct timeline *timeline, struct stream stream, uint32_t most_items);

/* Returns the copy, which stays in place until the level rises, or NULL if it is not kept. */
void *timeline_add(struct timeline *timeline, const struct span *item);

/* The newest item, or NULL. */
struct span *timeline_last(const struct timeline *timeline);

#endif

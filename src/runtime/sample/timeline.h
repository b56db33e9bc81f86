/* The times of one thread's samples, within a fixed budget. It is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_TIMELINE_H
#define HOOKLINE_RUNTIME_TIMELINE_H

#include "arena/stream.h"

enum { TIMELINE_BLOCK_ITEMS = 128, TIMELINE_BLOCKS = 32 };

struct timeline {
    struct stream stream;
    struct timeline_item *blocks[TIMELINE_BLOCKS];
    uint32_t count;
    uint32_t passed_over;
};

void timeline_open(struct timeline *timeline, const struct arena *arena, uint32_t owner);

/* Keeps one item in `*stride`. When it is full, every other item goes and the stride doubles. */
void timeline_add(struct timeline *timeline, struct timeline_item item, uint32_t *stride);

#endif

/* The recorded blocks that are live, by address. Changes need the ledger's lock. */
#ifndef HOOKLINE_RUNTIME_HEAP_BLOCKS_H
#define HOOKLINE_RUNTIME_HEAP_BLOCKS_H

#include "runtime/heap/quick_path.h"

struct blocks {
    struct heap_block *_Atomic slots;
    _Atomic size_t slot_count;
    size_t count;
    bool cannot_grow;
};

/* Without the lock it cannot fault, but the answer may be wrong. */
struct heap_block *blocks_find(const struct blocks *blocks, uint64_t address);

/* Returns false if there is no room. */
bool blocks_add(struct blocks *blocks, const struct heap_block *block);
void blocks_remove(struct blocks *blocks, struct heap_block *found);

/* Whether the room that is left should be kept for samples. It needs no lock. */
bool blocks_are_crowded(const struct blocks *blocks);

/* For a forked child, which inherits the filter but no blocks. */
void blocks_clear_filter(void);

#endif

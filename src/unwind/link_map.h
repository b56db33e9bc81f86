/* The loader's lists of modules, read while other threads may be changing them. */
#ifndef HOOKLINE_UNWIND_LINK_MAP_H
#define HOOKLINE_UNWIND_LINK_MAP_H

#include "unwind/memory.h"

enum { LINK_NAMESPACES = 16 };

/* The public start of the loader's struct link_map. */
struct link {
    uint64_t bias, name, dynamic, next, previous;
};

/* Stores the address of each namespace's first link, 0 if it is empty, and returns their count. */
unsigned link_map_heads(struct memory *memory, uint64_t rendezvous,
                        uint64_t heads[LINK_NAMESPACES]);

/* Whether the loader is unmapping libraries of the first namespace at this moment. */
bool link_map_is_shrinking(struct memory *memory, uint64_t rendezvous);

static inline bool link_map_read(struct memory *memory, uint64_t address, struct link *link)
{
    return address != 0 && memory_read(memory, address, link, sizeof *link);
}

#endif

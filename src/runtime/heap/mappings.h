/* The program's anonymous mappings. All of it needs the ledger's lock. */
#ifndef HOOKLINE_RUNTIME_HEAP_MAPPINGS_H
#define HOOKLINE_RUNTIME_HEAP_MAPPINGS_H

#include <stddef.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    uint32_t site;
};

/* Highest first, since the kernel hands out addresses downwards. */
struct mappings {
    struct mapping *items;
    size_t count, capacity;
};

/* It replaces whatever was there. */
void mappings_add(struct mappings *mappings, struct mapping mapping);

/* Returns a site that lost pages, or 0. */
uint32_t mappings_cut(struct mappings *mappings, uint64_t start, uint64_t end);

#endif

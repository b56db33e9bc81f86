#include "runtime/heap/mappings.h"

#include <string.h>

#include "runtime/core/process.h"
#include "runtime/heap/ledger.h"

enum { FIRST_CAPACITY = 128 };

/* The first that starts below the address. */
static size_t first_below(const struct mappings *mappings, uint64_t address)
{
    size_t low = 0, high = mappings->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (mappings->items[middle].start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool make_room(struct mappings *mappings)
{
    if (mappings->count < mappings->capacity)
        return true;
    size_t capacity = mappings->capacity ? 2 * mappings->capacity : FIRST_CAPACITY;
    struct mapping *items =
        arena_private_alloc(&process.arena, capacity * sizeof *items, NEED_DETAIL);
    if (!items)
        return false;
    if (mappings->count)
        memcpy(items, mappings->items, mappings->count * sizeof *items);
    arena_private_free(&process.arena, mappings->items, mappings->capacity * sizeof *items);
    mappings->items = items;
    mappings->capacity = capacity;
    return true;
}

static void insert(struct mappings *mappings, struct mapping mapping)
{
    if (!make_room(mappings)) {
        ledger_count_unfollowed((struct heap_amount){mapping.end - mapping.start, 1});
        return;
    }
    size_t at = first_below(mappings, mapping.start);
    for (size_t i = mappings->count++; i > at; i--)
        mappings->items[i] = mappings->items[i - 1];
    mappings->items[at] = mapping;
    ledger_change(mapping.site, (int64_t)(mapping.end - mapping.start), 1);
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    mappings_cut(mappings, mapping.start, mapping.end);
    insert(mappings, mapping);
}

uint32_t mappings_cut(struct mappings *mappings, uint64_t start, uint64_t end)
{
    size_t first = first_below(mappings, end), after = first;
    for (; after < mappings->count && mappings->items[after].end > start; after++) {
        const struct mapping *each = &mappings->items[after];
        ledger_change(each->site, -(int64_t)(each->end - each->start), -1);
    }
    if (after == first)
        return 0;
    struct mapping highest = mappings->items[first], lowest = mappings->items[after - 1];
    for (size_t i = after; i < mappings->count; i++)
        mappings->items[i - (after - first)] = mappings->items[i];
    mappings->count -= after - first;
    if (highest.end > end)
        insert(mappings, (struct mapping){end, highest.end, highest.site});
    if (lowest.start < start)
        insert(mappings, (struct mapping){lowest.start, start, lowest.site});
    return lowest.site;
}

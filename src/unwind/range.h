/* The addresses from `low` up to, and without, `high`. */
#ifndef HOOKLINE_UNWIND_RANGE_H
#define HOOKLINE_UNWIND_RANGE_H

#include <stdbool.h>
#include <stdint.h>

struct range {
    uint64_t low, high;
};

static inline bool range_holds(struct range range, uint64_t address)
{
    return address >= range.low && address < range.high;
}

static inline bool range_covers(struct range range, uint64_t address, uint64_t bytes)
{
    return range_holds(range, address) && bytes <= range.high - address;
}

static inline bool range_overlaps(struct range a, struct range b)
{
    return a.low < b.high && b.low < a.high;
}

#endif

/* The loaded segment around an address. Finding it does not wait for another thread's dlopen. */
#ifndef HOOKLINE_RUNTIME_SEGMENT_H
#define HOOKLINE_RUNTIME_SEGMENT_H

#include <stdbool.h>
#include <stdint.h>

struct extent {
    uintptr_t start, end;
};

static inline bool extent_holds(struct extent extent, const void *address)
{
    return (uintptr_t)address - extent.start < extent.end - extent.start;
}

/* The rest of its page, for code outside every module. */
struct extent segment_of(const void *address);

#endif

/* The frames of an unwinding so far, and how they are fitted into the caller's array. */
#ifndef HOOKLINE_UNWIND_TRAIL_H
#define HOOKLINE_UNWIND_TRAIL_H

#include "unwind/unwind.h"

enum { TRAIL_FRAME_LIMIT = 4096 };

struct trail {
    uint32_t depth;
    uint64_t frames[TRAIL_FRAME_LIMIT];
};

void trail_deliver(struct trail *trail, bool reached_root, struct call_stack *stack);

#endif

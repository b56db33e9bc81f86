#include "unwind/trail.h"

#include <string.h>

static void fold_repeats(struct trail *trail)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < trail->depth; i++)
        if (trail->frames[i] != trail->frames[kept - 1])
            trail->frames[kept++] = trail->frames[i];
    trail->depth = kept;
}

void trail_deliver(struct trail *trail, bool reached_root, struct call_stack *stack)
{
    if (trail->depth > stack->capacity)
        fold_repeats(trail);
    bool fits = trail->depth <= stack->capacity;
    stack->whole = reached_root && fits;
    stack->depth = fits ? trail->depth : stack->capacity;
    if (stack->depth > 0)
        memcpy(stack->frames, trail->frames, stack->depth * sizeof *stack->frames);
    if (fits || !reached_root || stack->depth < 3)
        return;
    uint32_t outer = (stack->depth - 1) / 2, marker = stack->depth - outer - 1;
    stack->frames[marker] = frame_marker(MARKER_CUT_STACK);
    memcpy(stack->frames + marker + 1, trail->frames + trail->depth - outer,
           outer * sizeof *stack->frames);
}

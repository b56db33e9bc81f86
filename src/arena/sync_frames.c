#include "arena/sync_frames.h"

#include <string.h>

static bool is_released(const struct thread_item *thread)
{
    return __atomic_load_n(&thread->sync.released_ticks, __ATOMIC_ACQUIRE);
}

/* The starter's frames last as long as the region, so starting one costs no unwinding. */
static bool add_starter(struct call_stack *stack, struct unwinder *unwinder,
                        const struct sync_position *worker)
{
    if (!worker->team_ticks || !worker->sp || stack->depth + 4 > stack->capacity)
        return false;
    stack->frames[stack->depth++] = frame_marker(MARKER_PARALLEL);
    struct call_stack outer = {.frames = stack->frames + stack->depth,
                               .capacity = stack->capacity - stack->depth - 2};
    unwind_call(unwinder,
                &(struct call_site){worker->return_address, worker->sp, worker->frame_pointer},
                &outer);
    stack->depth += outer.depth;
    if (!outer.whole)
        stack->frames[stack->depth++] = frame_marker(MARKER_CUT_STACK);
    return outer.whole;
}

static void add_leaf(struct call_stack *stack, uint32_t kind)
{
    if (!kind || stack->depth == stack->capacity)
        return;
    memmove(stack->frames + 1, stack->frames, stack->depth++ * sizeof *stack->frames);
    stack->frames[0] = frame_make(FRAME_MODULE_WAIT, kind);
}

uint32_t sync_frames_add(struct call_stack *stack, struct unwinder *unwinder,
                         const struct thread_item *thread, thread_finder *find, const void *context)
{
    uint32_t own_depth = stack->depth, region = thread->region, waiting = thread->sync.waiting;
    const struct thread_item *worker = stack->whole && !is_released(thread) ? thread : NULL;
    for (int level = 0; worker && level < TEAM_NESTING_LIMIT; level++)
        worker = add_starter(stack, unwinder, &worker->sync)
                     ? find(context, worker->sync.starter_slot)
                     : NULL;
    /* Asked again, since the starter may have gone on while its stack was read. */
    if (is_released(thread)) {
        stack->depth = own_depth;
        waiting = SYNC_IDLE;
        region = region == thread->sync.graft ? 0 : region;
    }
    add_leaf(stack, waiting);
    return region;
}

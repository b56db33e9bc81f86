/* Entering and leaving regions: the hot path. */
#include "runtime/regions/regions.h"

#include <hookline.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline))

_Thread_local struct regions *regions_current;

HOT void charge_innermost(struct regions *regions, const struct region_step *top, uint64_t now)
{
    region_node_at(regions, top->node_offset)->self_ticks += now - regions->item->region_ticks;
    regions->item->region_ticks = now;
}

/* The order of the stores keeps the totals right for a reader that looks at any moment. */
HOT void push(struct regions *regions, const struct region_step *step, uint64_t now)
{
    struct region_step *top = regions->top;
    charge_innermost(regions, top, now);
    top[1] = *step;
    regions->top = top + 1;
    region_node_at(regions, step->node_offset)->calls++;
    struct region_name *name = region_name_at(regions, step->name_offset);
    uint32_t open_calls = name->open_calls;
    if (open_calls == 0)
        name->opened_ticks = now;
    atomic_signal_fence(memory_order_release);
    name->open_calls = open_calls + 1;
    regions->item->region = step->node;
}

HOT void pop(struct regions *regions, uint64_t now)
{
    struct region_step *top = regions->top;
    charge_innermost(regions, top, now);
    regions->top = top - 1;
    struct region_name *name = region_name_at(regions, top->name_offset);
    uint32_t open_calls = --name->open_calls;
    atomic_signal_fence(memory_order_release);
    if (open_calls == 0)
        name->total_ticks += now - name->opened_ticks;
    regions->item->region = top[-1].node;
}

static void pop_unended(struct regions *regions, uint64_t now)
{
    region_name_at(regions, regions->top->name_offset)->missing_ends++;
    pop(regions, now);
}

static struct regions *open_for_thread(void)
{
    if (!process_ensure_started())
        return NULL;
    struct thread *thread = thread_current ? thread_current : thread_adopt();
    if (!thread ||
        (!thread->regions.stack && !region_tree_open(&thread->regions, thread->slot, thread->item)))
        return NULL;
    arena_set_flag(&process.arena, PROCESS_HAS_REGIONS);
    thread->item->region_ticks = process_ticks();
    return regions_current = &thread->regions;
}

COLD void begin_slowly(const char *text, uint32_t length)
{
    struct regions *regions = regions_current ? regions_current : open_for_thread();
    if (!regions)
        return;
    struct region_step step = region_tree_step(regions, text, length);
    if (regions->top < regions->last || (!regions->unstacked_calls && region_stack_grow(regions))) {
        push(regions, &step, process_ticks());
        return;
    }
    arena_set_flag(&process.arena, PROCESS_REGIONS_TOO_DEEP);
    region_node_at(regions, step.node_offset)->calls++;
    regions->unstacked_calls++;
    regions->top->text = NULL; /* sends the matching ends the slow way */
}

COLD void end_slowly(const char *text, uint32_t length)
{
    struct regions *regions = regions_current;
    if (!regions && process.state != RECORDING_FORKED)
        regions = open_for_thread();
    if (!regions)
        return;
    if (regions->unstacked_calls) {
        regions->unstacked_calls--;
        return;
    }
    uint64_t now = process_ticks();
    uint32_t name_offset = region_names_find(regions, text, length)->offset;
    struct region_name *name = region_name_at(regions, name_offset);
    if (!name->open_calls) {
        /* A forked child rightly ends the regions that its parent began. */
        name->stray_ends += !(process.arena.header->info.flags & PROCESS_FORKED);
        return;
    }
    while (regions->top > regions->stack && regions->top->name_offset != name_offset)
        pop_unended(regions, now);
    if (regions->top > regions->stack)
        pop(regions, now);
}

HOT void begin(const char *text, uint32_t length)
{
    struct regions *regions = regions_current;
    if (regions) {
        const struct region_step *step =
            region_steps_find(regions, regions->top->node, text, length);
        if (__builtin_expect(step->text && regions->top < regions->last, 1)) {
            push(regions, step, process_ticks());
            return;
        }
    }
    if (process.state != RECORDING_OFF)
        begin_slowly(text, length);
}

HOT void end(const char *text, uint32_t length)
{
    struct regions *regions = regions_current;
    if (regions && text && regions->top->text == text && regions->top->length == length)
        pop(regions, process_ticks());
    else if (process.state != RECORDING_OFF)
        end_slowly(text, length);
}

void regions_leave_thread(struct regions *regions)
{
    regions_current = NULL;
    regions->unstacked_calls = 0;
    while (regions->top != regions->stack)
        pop_unended(regions, process_ticks());
}

EXPORT void hookline_begin(const char *name)
{
    begin(name, LENGTH_UNKNOWN);
}

EXPORT void hookline_end(const char *name)
{
    end(name, LENGTH_UNKNOWN);
}

/* Fortran's. Compilers pass the hidden length in 32 or 64 bits, so only the low half is read. */
EXPORT void hookline_begin_(const char *name, uint32_t length)
{
    begin(name, length);
}

EXPORT void hookline_end_(const char *name, uint32_t length)
{
    end(name, length);
}

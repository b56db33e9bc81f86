/* Entering and leaving regions: the hot path. */
#include "runtime/regions/regions.h"

#include <hookline.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* NULL until the thread's first region. */
static _Thread_local struct regions *current;

/* The same, but NULL while every call must go the slow way. */
static _Thread_local struct regions *quick;

HOT void charge_innermost(struct regions *regions, const struct region_step *step, uint64_t now)
{
    region_node_of(regions, step)->self_ticks += now - regions->item->region_ticks;
    regions->item->region_ticks = now;
}

/* The order of the stores keeps the totals right for a reader that looks at any moment. */
HOT void push(struct regions *regions, struct region_step *step, uint64_t now)
{
    struct region_step **top = regions->top;
    charge_innermost(regions, *top, now);
    top[1] = step;
    regions->top = top + 1;
    regions->expected = &step->after_begin;
    regions->item->region = step->node;
    region_node_of(regions, step)->calls++;
    struct region_name *name = region_name_at(regions, step->name_offset);
    uint32_t open_calls = name->open_calls;
    if (LIKELY(open_calls == 0))
        name->opened_ticks = now;
    atomic_signal_fence(memory_order_release);
    name->open_calls = open_calls + 1;
}

HOT void pop(struct regions *regions, uint64_t now)
{
    struct region_step **top = regions->top, *step = *top;
    charge_innermost(regions, step, now);
    regions->top = top - 1;
    regions->expected = &step->after_end;
    regions->item->region = top[-1]->node;
    struct region_name *name = region_name_at(regions, step->name_offset);
    uint32_t open_calls = --name->open_calls;
    atomic_signal_fence(memory_order_release);
    if (LIKELY(open_calls == 0))
        name->total_ticks += now - name->opened_ticks;
}

HOT bool matches(const struct region_step *step, const char *text, uint32_t length)
{
    return step->text == text && step->length == length;
}

static void pop_unended(struct regions *regions, uint64_t now)
{
    region_name_at(regions, (*regions->top)->name_offset)->missing_ends++;
    pop(regions, now);
}

static void choose_path(void)
{
    quick = current && process.cycle_counter && !current->unstacked_calls ? current : NULL;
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
    current = &thread->regions;
    choose_path();
    return current;
}

/* A step among the dropped has many parents, so what follows its end cannot be foreseen. */
static void remember_for_next_time(struct regions *regions, struct region_step *step)
{
    const struct region_step *ended =
        (const struct region_step *)((char *)regions->expected -
                                     offsetof(struct region_step, after_end));
    if (regions->expected == &(*regions->top)->after_begin ||
        ended->parent == (*regions->top)->node)
        *regions->expected = step;
}

COLD void begin_slowly(const char *text, uint32_t length)
{
    struct regions *regions = current ? current : open_for_thread();
    if (!regions)
        return;
    struct region_step *step = *regions->expected;
    /* A step that is known by its address is not taken for another address, which deserves one. */
    if (!matches(step, text, length) && !(step->text == regions->base + step->copy_offset &&
                                          region_step_has_name(regions, step, text, length))) {
        step = region_tree_step(regions, text, length);
        if (!regions->unstacked_calls)
            remember_for_next_time(regions, step);
    }
    if (regions->top < regions->last || (!regions->unstacked_calls && region_stack_grow(regions))) {
        push(regions, step, process_ticks());
        return;
    }
    arena_set_flag(&process.arena, PROCESS_REGIONS_TOO_DEEP);
    region_node_of(regions, step)->calls++;
    regions->unstacked_calls++;
    choose_path();
}

static void end_out_of_order(struct regions *regions, const char *text, uint32_t length,
                             uint64_t now)
{
    uint32_t name_offset = region_names_find(regions, text, length)->offset;
    struct region_name *name = region_name_at(regions, name_offset);
    if (!name->open_calls) {
        /* A forked child rightly ends the regions that its parent began. */
        name->stray_ends += !(process.arena.header->info.flags & PROCESS_FORKED);
        return;
    }
    while (regions->top > regions->stack && (*regions->top)->name_offset != name_offset)
        pop_unended(regions, now);
    if (regions->top > regions->stack)
        pop(regions, now);
}

COLD void end_slowly(const char *text, uint32_t length)
{
    struct regions *regions = current;
    if (!regions && process.state != RECORDING_FORKED)
        regions = open_for_thread();
    if (!regions)
        return;
    if (regions->unstacked_calls) {
        regions->unstacked_calls--;
        choose_path();
    } else if (matches(*regions->top, text, length) ||
               region_step_has_name(regions, *regions->top, text, length)) {
        pop(regions, process_ticks());
    } else {
        end_out_of_order(regions, text, length, process_ticks());
    }
}

HOT void begin(const char *text, uint32_t length)
{
    struct regions *regions = quick;
    if (LIKELY(regions && matches(*regions->expected, text, length) &&
               regions->top < regions->last))
        push(regions, *regions->expected, arch_counter());
    else if (atomic_load_explicit(&process.state, memory_order_relaxed) != RECORDING_OFF)
        begin_slowly(text, length);
}

HOT void end(const char *text, uint32_t length)
{
    struct regions *regions = quick;
    if (LIKELY(regions && matches(*regions->top, text, length)))
        pop(regions, arch_counter());
    else if (atomic_load_explicit(&process.state, memory_order_relaxed) != RECORDING_OFF)
        end_slowly(text, length);
}

void regions_forget(void)
{
    current = quick = NULL;
}

void regions_leave_thread(struct regions *regions)
{
    regions_forget();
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

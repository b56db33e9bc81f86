/* Entering and leaving regions, where the quick way does not do. */
#include "runtime/regions/regions.h"

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/regions/hot_path.h"

/* NULL until the thread's first region. */
static _Thread_local struct regions *current;

_Thread_local struct regions *regions_quick;

static uint64_t ticks_now(const struct regions *regions)
{
    return regions->timed ? process_ticks() : regions->item->region_ticks + 1;
}

static void pop(struct regions *regions, uint64_t now)
{
    if (regions->trace)
        trace_region_end(regions, now);
    region_pop(regions, now);
}

static void pop_unended(struct regions *regions, uint64_t now)
{
    region_name_at(regions, (*regions->top)->name_offset)->missing_ends++;
    pop(regions, now);
}

static void choose_path(void)
{
    regions_quick = current && (process.cycle_counter || !current->timed) &&
                            !current->unstacked_calls && !current->trace
                        ? current
                        : NULL;
}

struct regions *regions_of_thread(void)
{
    if (current || !process_ensure_started())
        return current;
    struct thread *thread = thread_current ? thread_current : thread_adopt();
    if (!thread ||
        (!thread->regions.stack && !region_tree_open(&thread->regions, thread->slot, thread->item)))
        return NULL;
    arena_set_flag(&process.arena, PROCESS_HAS_REGIONS);
    thread->item->region_ticks = process_ticks();
    thread->item->pauses.at_region = process_paused_ticks(thread->item->region_ticks);
    current = &thread->regions;
    current->timed = process.purpose.timed;
    current->trace = trace_writer_of(thread);
    brief_calls_start(current);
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

const struct region_step *regions_begin(const char *text, uint32_t length)
{
    struct regions *regions = regions_of_thread();
    if (!regions)
        return NULL;
    struct region_step *step = *regions->expected;
    /* A step that is known by its address is not taken for another address, which deserves one. */
    if (!region_step_matches(step, text, length) &&
        !(step->text == region_step_name(regions, step) &&
          region_step_has_name(regions, step, text, length))) {
        step = region_tree_step(regions, text, length);
        if (!regions->unstacked_calls)
            remember_for_next_time(regions, step);
    }
    if (regions->top < regions->last || (!regions->unstacked_calls && region_stack_grow(regions))) {
        if (regions->sparing) {
            region_push_sparingly(regions, step);
            return step;
        }
        uint64_t now = ticks_now(regions);
        region_push(regions, step, now);
        if (regions->trace)
            trace_region_begin(regions, now);
        return step;
    }
    arena_set_flag(&process.arena, PROCESS_REGIONS_TOO_DEEP);
    region_node_of(regions, step)->calls += !process_is_paused();
    regions->unstacked_calls++;
    choose_path();
    return step;
}

struct regions *regions_for_ending(void)
{
    /* A forked child rightly ends the regions that its parent began. */
    struct regions *regions =
        current || process.state != RECORDING_FORKED ? regions_of_thread() : NULL;
    if (!regions || !regions->unstacked_calls)
        return regions;
    regions->unstacked_calls--;
    choose_path();
    return NULL;
}

struct region_step **regions_find_open(const struct regions *regions, uint32_t name_offset)
{
    for (struct region_step **open = regions->top; open > regions->stack; open--)
        if ((*open)->name_offset == name_offset)
            return open;
    return NULL;
}

struct region_step **regions_find_named(struct regions *regions, const char *text, uint32_t length)
{
    /* A call that found no room stands for any name, even one that is known. */
    if (*regions->top == &regions->dropped || region_step_matches(*regions->top, text, length) ||
        region_step_has_name(regions, *regions->top, text, length))
        return regions->top;
    uint32_t name_offset = region_names_find(regions, text, length)->offset;
    struct region_name *name = region_name_at(regions, name_offset);
    if (name->open_calls)
        return regions_find_open(regions, name_offset);
    name->stray_ends += !(process.arena.header->info.flags & PROCESS_FORKED);
    return NULL;
}

void regions_close(struct regions *regions, struct region_step **open)
{
    if (regions->sparing && open == regions->top) {
        region_pop_sparingly(regions);
        return;
    }
    brief_calls_resume_timing(regions);
    uint64_t now = ticks_now(regions);
    while (regions->top > open)
        pop_unended(regions, now);
    pop(regions, now);
}

void regions_end(const char *text, uint32_t length)
{
    struct regions *regions = regions_for_ending();
    struct region_step **open = regions ? regions_find_named(regions, text, length) : NULL;
    if (open)
        regions_close(regions, open);
}

struct region_details *regions_details(struct regions *regions, const struct region_step *step)
{
    struct region_name *name = region_name_at(regions, step->name_offset);
    if (name->details_offset)
        return (struct region_details *)(regions->base + name->details_offset);
    if (!regions->details_stream.arena)
        regions->details_stream =
            stream_open(&process.arena, STREAM_REGION_DETAILS, regions->node_stream.owner,
                        sizeof(struct region_details));
    const struct region_details fresh = {.name = region_node_of(regions, step)->name};
    struct region_details *details = stream_append(&regions->details_stream, &fresh, 1, NEED_NAMES);
    name->details_offset = details ? region_offset_of(regions, details) : 0;
    return details;
}

void regions_forget(void)
{
    current = regions_quick = NULL;
}

void regions_leave_thread(struct regions *regions)
{
    regions_forget();
    regions->unstacked_calls = 0;
    brief_calls_resume_timing(regions);
    while (regions->top != regions->stack)
        pop_unended(regions, ticks_now(regions));
}

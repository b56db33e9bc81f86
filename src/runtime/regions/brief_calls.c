#include "runtime/regions/brief_calls.h"

#include "runtime/core/process.h"
#include "runtime/core/tick_scale.h"
#include "runtime/regions/hot_path.h"

enum {
    BRIEF_NS = 500,       /* the most that a brief step's calls take on average */
    LONG_NS = 4000,       /* a call beyond it is no part of an average */
    SPARSE_NS = 30000,    /* without a clock reading; such calls cost nothing worth saving */
    SAMPLE_NS = 300000,   /* the most that a sample takes */
    WINDOW_CALLS = 64,    /* the timed calls that make one estimate */
    FIRST_CALLS = 100000, /* a thread's brief calls that are timed before any is skipped */
    GAP_BITS = 5,         /* 0 to 31 calls are skipped between two timed ones */
    ONE_IN = 16,
    /* A step stays timed while more than one part in this many of its time is in long calls. */
    LONG_PARTS = 16,
};

/* A timed call holds the cost of one reading for each stretch of its self time. */
static uint32_t reading_ticks(void)
{
    enum { TRIES = 4, READINGS = 16 };
    uint64_t least = UINT32_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t first = arch_counter(), last = first;
        for (int i = 0; i < READINGS; i++)
            last = arch_counter();
        least = last - first < least ? last - first : least;
    }
    return (uint32_t)(least / READINGS);
}

void brief_calls_start(struct regions *regions)
{
    regions->sparing = false;
    if (!regions->timed || regions->trace || !process.cycle_counter || !process_takes_samples() ||
        process.settings.time_every_call || process.settings.counters)
        return;
    struct tick_scale scale = {0};
    tick_scale_epoch_ns(&scale, arch_counter());
    regions->brief = (struct brief_calls){
        .first_calls = FIRST_CALLS,
        .random = arch_counter(),
        .reading_ticks = reading_ticks(),
        .brief_ticks = (uint32_t)tick_scale_ticks(&scale, BRIEF_NS),
        .long_ticks = (uint32_t)tick_scale_ticks(&scale, LONG_NS),
        .sparse_ticks = (uint32_t)tick_scale_ticks(&scale, SPARSE_NS),
    };
    /* An estimate is a whole number of ticks, so they must be fine. */
    regions->sparing =
        regions->brief.brief_ticks >= BRIEF_NS / 2 && regions->brief.brief_ticks <= UINT16_MAX;
}

/* The step is timed until its short calls have outweighed the long ones. */
static void time_again(struct region_step *step, uint64_t long_ticks)
{
    uint64_t owed = step->pace.owed_ticks + LONG_PARTS * long_ticks;
    step->pace = (struct step_pace){.owed_ticks = owed < UINT32_MAX ? (uint32_t)owed : UINT32_MAX};
}

static void resume_timing(struct regions *regions, uint64_t now, uint64_t pause_clock)
{
    struct thread_item *item = regions->item;
    struct region_step **lender = regions->top - regions->brief.open_calls;
    uint64_t reached = brief_calls_ticks(regions);
    uint64_t sighted = __atomic_load_n(&item->sighted_ticks, __ATOMIC_RELAXED);
    bool lingered = sighted > item->region_ticks && now > sighted + regions->brief.sparse_ticks;
    brief_calls_settle(regions, *lender);
    uint64_t measured =
        region_charge(regions, lingered ? *regions->top : *lender, now, pause_clock);
    uint64_t long_ticks = lingered ? measured : 0;
    for (struct region_step **open = regions->top; open > lender; open--) {
        struct region_name *name = region_name_at(regions, (*open)->name_offset);
        /* Tracebacks order the open regions by these moments. */
        uint64_t earlier = (uint64_t)(regions->top - open) + 1;
        name->total_ticks += reached - name->opened_ticks + long_ticks - earlier;
        name->opened_ticks = now - earlier;
        name->paused_at_open = item->pauses.at_region;
        time_again(*open, ONE_IN * long_ticks);
    }
    regions->brief.open_calls = 0;
}

void brief_calls_resume_timing(struct regions *regions)
{
    if (regions->brief.open_calls)
        resume_timing(regions, arch_counter(), region_pause_clock(regions));
}

/* Returns the ticks since the last reading. */
HOT uint64_t end_stretch(struct regions *regions, uint64_t now, uint64_t pause_clock)
{
    struct thread_item *item = regions->item;
    if (!LIKELY(!regions->brief.open_calls))
        resume_timing(regions, now, pause_clock);
    if (!LIKELY(!brief_calls_were_sighted(regions)))
        regions->brief.sighted_ticks =
            __atomic_exchange_n(&item->sighted_ticks, 0, __ATOMIC_RELAXED);
    uint64_t ticks = region_charge(regions, *regions->top, now, pause_clock);
    if (!(pause_clock & PAUSE_BIT))
        (*regions->top)->pace.self_ticks += (uint32_t)ticks - regions->brief.reading_ticks;
    return ticks;
}

/* Gaps of random length cannot fall in step with the program. */
static void draw_gap(struct brief_calls *brief, uint64_t stretch_ticks)
{
    brief->random = brief->random * 6364136223846793005U + 1442695040888963407U;
    if (brief->first_calls)
        brief->first_calls--;
    else if (stretch_ticks < brief->sparse_ticks && !process.settings.time_every_call)
        brief->calls_to_skip = (uint32_t)(brief->random >> (64 - GAP_BITS));
}

HOT void push_timed(struct regions *regions, struct region_step *step, uint64_t pause_clock)
{
    uint64_t now = arch_counter(), ticks = end_stretch(regions, now, pause_clock);
    if (step->pace.typical_ticks && !regions->brief.calls_to_skip &&
        (regions->brief.first_calls || !(*regions->top)->pace.typical_ticks))
        draw_gap(&regions->brief, ticks);
    region_open(regions, step, now, pause_clock);
}

void brief_calls_push_timed(struct regions *regions, struct region_step *step)
{
    uint64_t pause_clock = region_pause_clock(regions);
    if (LIKELY(!pause_clock))
        push_timed(regions, step, 0);
    else
        push_timed(regions, step, pause_clock);
}

static void close_window(const struct brief_calls *brief, struct step_pace *pace)
{
    int32_t total = (int32_t)(pace->total_ticks / WINDOW_CALLS);
    int32_t self = ((int32_t)pace->self_ticks + WINDOW_CALLS / 2) / WINDOW_CALLS;
    self = self < total ? self : total;
    uint32_t owed = (uint32_t)saturating_difference(pace->owed_ticks, pace->total_ticks);
    *pace = (struct step_pace){.owed_ticks = owed};
    if (!owed && (uint32_t)total <= brief->brief_ticks)
        pace->typical_ticks = (uint16_t)(self > 1 ? self : 1);
}

/* A first call, and one that ends just after a sample, are long by Hookline's own doing. */
static void note_long_call(const struct regions *regions, struct region_step *step, uint64_t ticks,
                           uint64_t now)
{
    const struct brief_calls *brief = &regions->brief;
    bool was_sampled = now - brief->sighted_ticks < brief->sparse_ticks &&
                       ticks < (uint64_t)SAMPLE_NS / SPARSE_NS * brief->sparse_ticks;
    if (was_sampled || region_node_of(regions, step)->calls == 1)
        time_again(step, 0);
    else
        time_again(step, step->pace.typical_ticks ? ONE_IN * ticks : ticks);
}

HOT void pop_timed(struct regions *regions, uint64_t pause_clock)
{
    uint64_t now = arch_counter();
    struct region_step *step = *regions->top;
    end_stretch(regions, now, pause_clock);
    uint64_t ticks = region_shut(regions, now, pause_clock);
    if (pause_clock & PAUSE_BIT)
        return;
    /* A recursive call has no total of its own. */
    if (!ticks || ticks > regions->brief.long_ticks) {
        note_long_call(regions, step, ticks, now);
        return;
    }
    step->pace.total_ticks += (uint32_t)ticks;
    if (++step->pace.calls == WINDOW_CALLS)
        close_window(&regions->brief, &step->pace);
}

void brief_calls_pop_timed(struct regions *regions)
{
    uint64_t pause_clock = region_pause_clock(regions);
    if (LIKELY(!pause_clock))
        pop_timed(regions, 0);
    else
        pop_timed(regions, pause_clock);
}

/* hookline_pause and hookline_resume. */
#include <hookline.h>

#include "arch/clock.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/core/tick_scale.h"
#include "runtime/signals/signal_set.h"

#define SLOW_CYCLE_NS (500 * NS_PER_US)

/* Of this thread's last two turns of the clock. */
static _Thread_local uint64_t last_turn_ticks, earlier_turn_ticks;
static _Thread_local struct tick_scale scale;

/* Faults, counters and CPU time go to the state in which a sample finds them. Reading them at each
 * turn is exact, but takes system calls. Judging by a whole cycle treats both its halves alike. */
static void settle_if_affordable(struct thread *thread, uint64_t ticks)
{
    uint64_t cycle_ticks = ticks - earlier_turn_ticks;
    earlier_turn_ticks = last_turn_ticks;
    last_turn_ticks = ticks;
    tick_scale_epoch_ns(&scale, ticks);
    if (cycle_ticks < tick_scale_ticks(&scale, SLOW_CYCLE_NS))
        return;
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    sampler_settle(&thread->sampler, thread->item);
    signal_mask_change(SIG_SETMASK, mask);
}

static void set_paused(bool paused)
{
    if (!process_ensure_started()) {
        atomic_store_explicit(&process.paused_before_start, paused, memory_order_relaxed);
        return;
    }
    if (process_is_paused() == paused)
        return;
    if (thread_current)
        settle_if_affordable(thread_current, process_ticks());
    pause_set(&process.arena.header->info, paused, process_ticks());
}

EXPORT void hookline_pause(void)
{
    set_paused(true);
}

EXPORT void hookline_resume(void)
{
    set_paused(false);
}

EXPORT void hookline_pause_(void) __attribute__((alias("hookline_pause")));
EXPORT void hookline_resume_(void) __attribute__((alias("hookline_resume")));

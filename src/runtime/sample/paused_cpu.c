/* Between two readings, a thread cannot have used more CPU time in either state than that state
 * lasted. These bounds meet if it was busy throughout, or if the state did not change. Within them,
 * the state at each reading decides, as it does for samples. */
#include "runtime/sample/paused_cpu.h"

#include "arch/clock.h"
#include "runtime/core/process.h"

void paused_cpu_start(struct paused_cpu *paused, const struct thread_item *item)
{
    paused->ticks = process_ticks();
    paused->paused_ticks = process_paused_ticks(paused->ticks);
    paused->cpu_ns = item->cpu_ns;
}

static uint64_t ns_of(uint64_t ticks, struct moment age)
{
    return age.ticks ? (uint64_t)((unsigned __int128)ticks * age.ns / age.ticks) : 0;
}

static void divide(struct paused_cpu *paused, const struct paused_cpu *last)
{
    const struct process_info *info = &process.arena.header->info;
    struct moment age = {clock_ns(CLOCK_MONOTONIC) - info->started.ns,
                         paused->ticks - info->started.ticks};
    uint64_t used_ns = saturating_difference(paused->cpu_ns, last->cpu_ns);
    uint64_t paused_ticks = saturating_difference(paused->paused_ticks, last->paused_ticks);
    uint64_t measured_ticks = saturating_difference(paused->ticks - last->ticks, paused_ticks);
    uint64_t paused_ns = ns_of(paused_ticks, age);
    uint64_t least_ns = saturating_difference(used_ns, ns_of(measured_ticks, age));
    uint64_t most_ns = paused_ns < used_ns ? paused_ns : used_ns;
    paused->least_ns += least_ns;
    paused->most_ns += most_ns > least_ns ? most_ns : least_ns;
    paused->likely_ns += process_is_paused() ? used_ns : 0;
}

void paused_cpu_update(struct paused_cpu *paused, struct thread_item *item)
{
    const struct paused_cpu last = *paused;
    paused_cpu_start(paused, item);
    if (paused->paused_ticks == last.paused_ticks)
        return;
    divide(paused, &last);
    item->pauses.cpu_ns = paused->likely_ns < paused->least_ns  ? paused->least_ns
                          : paused->likely_ns > paused->most_ns ? paused->most_ns
                                                                : paused->likely_ns;
}

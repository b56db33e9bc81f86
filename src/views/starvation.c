#include "views/starvation.h"

#include <sys/param.h>

#include "arch/clock.h"
#include "profile/footprint.h"

/* A thread that is off the CPU for longer than this at each preemption was more likely asleep. */
#define LONGEST_PREEMPTION_NS (20 * NS_PER_MS)

#define NOTABLE_SHARE 0.1
#define LEAST_NOTABLE_S 0.05

/* Time off the CPU in which the keeper did not find the thread blocked. */
static uint64_t starved_ns(const struct selection *selection, const struct profile_process *process)
{
    uint64_t blocked_ns = 0, preemptions = 0;
    size_t count;
    struct cost *costs = profile_costs(selection->profile, process, &count);
    for (size_t i = 0; i < count; i++)
        if (costs[i].metric == METRIC_BLOCKED_NS &&
            selection_counts_off_cpu(selection, process, costs[i].thread))
            blocked_ns += costs[i].value;
    free(costs);
    struct profile_footprint footprint = profile_footprint(selection->profile, process);
    ARRAY_EACH (thread, &footprint.threads)
        preemptions += thread->own.preemptions;
    profile_footprint_free(&footprint);
    uint64_t ns =
        saturating_difference(selection_totals(selection, process).off_cpu_ns, blocked_ns);
    return MIN(ns, preemptions * LONGEST_PREEMPTION_NS);
}

double starvation_seconds(const struct selection *selection)
{
    double ns = 0;
    ARRAY_EACH (process, &selection->processes)
        ns += (double)starved_ns(selection, *process);
    return ns / NS_PER_S;
}

bool starvation_is_notable(double starved_s, double wall_s)
{
    return starved_s > MAX(NOTABLE_SHARE * wall_s, LEAST_NOTABLE_S);
}

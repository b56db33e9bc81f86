/* The part of a profile that a report is about. */
#ifndef HOOKLINE_PROFILE_SELECTION_H
#define HOOKLINE_PROFILE_SELECTION_H

#include "profile/number_list.h"
#include "profile/profile.h"

/* An empty list chooses all. */
struct selection_request {
    number_list ranks, threads;
    long pid; /* instead of ranks, any one process; or 0 */
};

struct selection {
    struct profile *profile;
    const struct selection_request *request;
    ARRAY(const struct profile_process *) processes;
    const struct profile_function *event; /* a counter whose events stand for CPU time, or NULL */
    /* NULL, or what tally_sum_costs gave. Tallies then read that instead of each rank's costs:
     * their sums are the same, and their spreads mean nothing. */
    const cost_list *summed_costs;
};

/* The sums of one process's chosen threads. */
struct process_totals {
    int working_threads;
    struct cpu_time cpu;
    uint64_t off_cpu_ns, sampled_ns;
    uint64_t samples, whole_samples, timed_samples;
    uint64_t recording_bytes;
};

/* Returns NULL, or what was asked for that the run does not have, which the caller frees. Either
 * way the caller frees selection->processes.items. */
char *selection_make(struct selection *selection, struct profile *profile,
                     const struct selection_request *request);

/* As profile_costs, with the selection's `event` as METRIC_USER_NS of the code that caused it. */
struct cost *selection_costs(const struct selection *selection,
                             const struct profile_process *process, size_t *count);

static inline bool selection_is_whole(const struct selection *selection)
{
    const struct selection_request *request = selection->request;
    return !request->pid && !request->ranks.count && !request->threads.count && !selection->event &&
           selection->processes.count == selection->profile->rank_count;
}

/* False only where summed costs show that no rank has a metric from `first` to `last`. */
bool selection_may_have_any(const struct selection *selection, unsigned first, unsigned last);

static inline bool selection_may_have(const struct selection *selection, enum metric metric)
{
    return selection_may_have_any(selection, metric, metric);
}

/* For tallies of which only the sums are used: the same, with the stored sums if they apply. */
struct selection selection_summed(const struct selection *selection);

/* For tallies of some metrics only: the same, with no costs to read if no rank has those. */
struct selection selection_of_metrics(const struct selection *selection, unsigned first,
                                      unsigned last);

enum { SELECTION_PART_LIMIT = 16 };

/* Divides many ranks into a stretch for each core, in order. Returns the number of parts. */
size_t selection_split(const struct selection *selection,
                       struct selection parts[SELECTION_PART_LIMIT]);

bool selection_has_thread(const struct selection *selection, uint32_t thread);

/* Idle helper threads sleep all the time, which would bury the waits that matter. So their time off
 * the CPU counts only when they are asked for by number. */
bool selection_counts_off_cpu(const struct selection *selection,
                              const struct profile_process *process, uint32_t thread);

struct process_totals selection_totals(const struct selection *selection,
                                       const struct profile_process *process);

/* Of all chosen processes; `working_threads` and `recording_bytes` are the largest of any. */
struct process_totals selection_sum(const struct selection *selection);

/* Of the process that ran longest. */
uint64_t selection_wall_ns(const struct selection *selection);

/* The same with the time that was paused. */
uint64_t selection_lifetime_ns(const struct selection *selection);

#endif

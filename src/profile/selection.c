#include "profile/selection.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/cores.h"

enum { LEAST_RANKS_IN_A_PART = 128 };

static bool is_chosen(const struct selection_request *request,
                      const struct profile_process *process)
{
    if (request->pid)
        return process->pid == request->pid;
    return process->rank != NO_RANK &&
           (!request->ranks.count || number_list_holds(&request->ranks, process->rank));
}

static char *describe_absence(const number_list *wanted, const number_list *present,
                              const char *noun)
{
    char *asked = number_list_describe(wanted, noun), *had = number_list_describe(present, noun);
    char *problem =
        alloc_format("the run has no %s; it has %s", asked, present->count ? had : "none");
    free(asked);
    free(had);
    return problem;
}

static char *check_ranks(const struct selection *selection)
{
    number_list present = {0};
    ARRAY_EACH (process, &selection->profile->processes)
        if (process->rank != NO_RANK)
            number_list_add(&present, process->rank, process->rank);
    char *problem = describe_absence(&selection->request->ranks, &present, "rank");
    free(present.items);
    return problem;
}

static char *check_threads(const struct selection *selection)
{
    struct number_range all = {0, -1};
    ARRAY_EACH (process, &selection->processes)
        if ((long)(*process)->threads.count > all.last + 1)
            all.last = (long)(*process)->threads.count - 1;
    ARRAY_EACH (range, &selection->request->threads)
        if (range->first <= all.last)
            return NULL;
    return describe_absence(&selection->request->threads, &(number_list){&all, all.last >= 0, 1},
                            "thread");
}

char *selection_make(struct selection *selection, struct profile *profile,
                     const struct selection_request *request)
{
    *selection = (struct selection){.profile = profile, .request = request};
    ARRAY_EACH (process, &profile->processes)
        if (is_chosen(request, process))
            ARRAY_PUSH(&selection->processes, process);
    if (!selection->processes.count && request->pid)
        return alloc_format("the run has no process %ld; --view ranks lists those it has",
                            request->pid);
    if (!selection->processes.count && request->ranks.count)
        return check_ranks(selection);
    return request->threads.count ? check_threads(selection) : NULL;
}

bool selection_may_have_any(const struct selection *selection, unsigned first, unsigned last)
{
    const cost_list *sums = selection->summed_costs;
    if (!sums && !selection->request->pid && selection->profile->cost_sums.count)
        sums = &selection->profile->cost_sums;
    if (!sums)
        return true;
    ARRAY_EACH (cost, sums)
        if (cost->metric >= first && cost->metric <= last)
            return true;
    return false;
}

struct selection selection_summed(const struct selection *selection)
{
    struct selection summed = *selection;
    if (selection->profile->cost_sums.count && selection_is_whole(selection))
        summed.summed_costs = &selection->profile->cost_sums;
    return summed;
}

struct selection selection_of_metrics(const struct selection *selection, unsigned first,
                                      unsigned last)
{
    static const cost_list none;
    struct selection narrowed = *selection;
    if (!selection_may_have_any(selection, first, last))
        narrowed.summed_costs = &none;
    return narrowed;
}

size_t selection_split(const struct selection *selection,
                       struct selection parts[SELECTION_PART_LIMIT])
{
    size_t ranks = selection->processes.count, cores = (size_t)cores_usable();
    size_t count = MAX(1, MIN(ranks / LEAST_RANKS_IN_A_PART, MIN(cores, SELECTION_PART_LIMIT)));
    for (size_t i = 0; i < count; i++) {
        size_t first = ranks * i / count;
        parts[i] = *selection;
        if (first)
            parts[i].processes.items += first;
        parts[i].processes.count = ranks * (i + 1) / count - first;
    }
    return count;
}

struct cost *selection_costs(const struct selection *selection,
                             const struct profile_process *process, size_t *count)
{
    struct profile *profile = selection->profile;
    struct cost *costs = profile_costs(profile, process, count);
    for (size_t i = 0; selection->event && i < *count; i++) {
        const struct profile_context *context = &profile->contexts.items[costs[i].context];
        if (costs[i].metric == METRIC_EVENTS && context->parent &&
            profile_function_of(profile, context->call) == selection->event) {
            costs[i].context = context->parent;
            costs[i].metric = METRIC_USER_NS;
        }
    }
    return costs;
}

bool selection_has_thread(const struct selection *selection, uint32_t thread)
{
    const number_list *threads = &selection->request->threads;
    return !threads->count || number_list_holds(threads, thread);
}

bool selection_counts_off_cpu(const struct selection *selection,
                              const struct profile_process *process, uint32_t thread)
{
    return selection->request->threads.count || thread == 0 ||
           process->threads.items[thread].working;
}

struct process_totals selection_totals(const struct selection *selection,
                                       const struct profile_process *process)
{
    struct process_totals totals = {.cpu = process->cpu,
                                    .recording_bytes = process->recording_bytes};
    uint64_t threads_ns = 0;
    for (uint32_t number = 0; number < process->threads.count; number++) {
        const struct profile_thread *thread = &process->threads.items[number];
        if (!selection_has_thread(selection, number))
            continue;
        totals.working_threads += thread->working;
        threads_ns += thread->cpu_ns;
        if (selection_counts_off_cpu(selection, process, number))
            totals.off_cpu_ns += saturating_difference(thread->wall_ns, thread->cpu_ns);
        totals.sampled_ns += thread->sampled_ns;
        totals.samples += thread->samples;
        totals.whole_samples += thread->whole_samples;
        totals.timed_samples += thread->timed_samples;
    }
    if (selection->request->threads.count) {
        totals.cpu.system_ns = 0;
        size_t count;
        struct cost *costs = profile_costs(selection->profile, process, &count);
        for (size_t i = 0; i < count; i++)
            if (costs[i].metric == METRIC_SYSTEM_NS &&
                selection_has_thread(selection, costs[i].thread))
                totals.cpu.system_ns += costs[i].value;
        totals.cpu.user_ns = saturating_difference(threads_ns, totals.cpu.system_ns);
        free(costs);
    }
    return totals;
}

struct process_totals selection_sum(const struct selection *selection)
{
    struct process_totals sum = {0};
    ARRAY_EACH (process, &selection->processes) {
        struct process_totals totals = selection_totals(selection, *process);
        if (totals.working_threads > sum.working_threads)
            sum.working_threads = totals.working_threads;
        if (totals.recording_bytes > sum.recording_bytes)
            sum.recording_bytes = totals.recording_bytes;
        sum.cpu.user_ns += totals.cpu.user_ns;
        sum.cpu.system_ns += totals.cpu.system_ns;
        sum.off_cpu_ns += totals.off_cpu_ns;
        sum.sampled_ns += totals.sampled_ns;
        sum.samples += totals.samples;
        sum.whole_samples += totals.whole_samples;
        sum.timed_samples += totals.timed_samples;
    }
    return sum;
}

uint64_t selection_wall_ns(const struct selection *selection)
{
    uint64_t longest_ns = 0;
    ARRAY_EACH (process, &selection->processes)
        longest_ns = (*process)->wall_ns > longest_ns ? (*process)->wall_ns : longest_ns;
    return longest_ns;
}

uint64_t selection_lifetime_ns(const struct selection *selection)
{
    uint64_t longest_ns = 0;
    ARRAY_EACH (process, &selection->processes) {
        uint64_t ns = (*process)->wall_ns + (*process)->paused_ns;
        longest_ns = ns > longest_ns ? ns : longest_ns;
    }
    return longest_ns;
}

/* The finding for ranks or threads that are bound to the same cores while others are idle. */
#include "arch/clock.h"
#include "base/alloc.h"
#include "views/findings.h"
#include "views/resident.h"

#define LEAST_LOST_NS (100 * NS_PER_MS)

enum { LEAST_LOST_PART_OF_WALL = 20 };

/* The processes that lost time in one way, and the thread that lost most. */
struct sufferers {
    number_list ranks;
    const struct profile_process *process;
    struct thread_footprint worst;
};

static struct thread_footprint worst_thread(const struct report *report,
                                            const struct profile_process *process)
{
    struct profile_footprint footprint = profile_footprint(report->selection.profile, process);
    struct thread_footprint worst = {0};
    ARRAY_EACH (thread, &footprint.threads)
        if (thread->crowding.lost_ns > worst.crowding.lost_ns &&
            selection_has_thread(&report->selection, thread->thread))
            worst = *thread;
    profile_footprint_free(&footprint);
    return worst;
}

static const char *remedy_for(const struct sufferers *sufferers)
{
    if (sufferers->worst.crowding.processes > 1)
        return "Give each rank its own cores: mpirun --bind-to core, or srun --cpu-bind=cores, and "
               "no taskset around them.";
    if (sufferers->process->flags & PROCESS_LAUNCHED)
        return "Give each rank a core for each thread (mpirun --map-by slot:PE=N or --bind-to "
               "none, srun -c N), and set OMP_PLACES=cores OMP_PROC_BIND=spread.";
    return "Give each thread its own core: set OMP_PLACES=cores OMP_PROC_BIND=spread, and widen "
           "any taskset or affinity mask.";
}

static char *describe_who(const struct report *report, const struct sufferers *sufferers)
{
    const struct crowding_item *crowd = &sufferers->worst.crowding;
    if (report->profile->run.expected_ranks <= 1 || !sufferers->ranks.count)
        return alloc_text(crowd->processes > 1 ? "Processes" : "Threads");
    char *ranks = number_list_describe(&sufferers->ranks, crowd->processes > 1 ? "Rank" : "rank");
    bool one = sufferers->ranks.count == 1 &&
               sufferers->ranks.items->first == sufferers->ranks.items->last;
    char *who = crowd->processes <= 1 ? alloc_format("The threads of %s", ranks)
                                      : alloc_format("%s%s", ranks, one ? " and others" : "");
    free(ranks);
    return who;
}

static void add_finding(json_t *findings, const struct report *report,
                        const struct sufferers *sufferers)
{
    const struct crowding_item *crowd = &sufferers->worst.crowding;
    char *who = describe_who(report, sufferers);
    char *cores = crowd->cores == 1 ? alloc_format("core %u", crowd->first_core)
                                    : alloc_format("%u cores", crowd->cores);
    findings_add(
        findings, "shared-core", (double)crowd->lost_ns / NS_PER_S,
        alloc_format(
            "%s share %s while %u other%s idle, which costs %s (%s of the time): %u busy "
            "threads are bound to %s, and one was preempted %llu times. %s",
            who, crowd->cores == 1 ? "a core" : "cores", crowd->idle_cores,
            crowd->idle_cores == 1 ? " is" : "s are", figure_time((double)crowd->lost_ns).text,
            figure_percent((double)crowd->lost_ns, (double)sufferers->process->wall_ns).text,
            crowd->threads, cores, (unsigned long long)sufferers->worst.own.preemptions,
            remedy_for(sufferers)));
    free(cores);
    free(who);
}

void findings_add_shared_cores(json_t *findings, const struct report *report)
{
    struct sufferers among_threads = {0}, among_processes = {0};
    ARRAY_EACH (process, &report->selection.processes) {
        struct thread_footprint worst = worst_thread(report, *process);
        if (worst.crowding.lost_ns < LEAST_LOST_NS ||
            worst.crowding.lost_ns < (*process)->wall_ns / LEAST_LOST_PART_OF_WALL)
            continue;
        struct sufferers *sufferers =
            worst.crowding.processes > 1 ? &among_processes : &among_threads;
        if ((*process)->rank != NO_RANK)
            number_list_add(&sufferers->ranks, (*process)->rank, (*process)->rank);
        if (worst.crowding.lost_ns > sufferers->worst.crowding.lost_ns) {
            sufferers->process = *process;
            sufferers->worst = worst;
        }
    }
    if (among_processes.process)
        add_finding(findings, report, &among_processes);
    if (among_threads.process)
        add_finding(findings, report, &among_threads);
    free(among_processes.ranks.items);
    free(among_threads.ranks.items);
}

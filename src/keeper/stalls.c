/* Notices processes that have stopped making progress, has a watchdog find out why, and ends a job
 * when the watchdog says so. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "hangs/posture.h"
#include "keeper/keeper.h"
#include "keeper/stillness.h"
#include "link/plumbing.h"
#include "link/proc.h"

#define SHORTEST_INTERVAL_NS (50 * NS_PER_MS)
#define LONGEST_INTERVAL_NS (NS_PER_S / 2)
#define SUSPENDED_NS (10 * NS_PER_S) /* between two looks: the keeper was stopped with the job */
#define LEAST_EXAMINATION_GAP_NS (NS_PER_S / 2)
#define OTHER_NODES_NS NS_PER_S /* they must know why before the launcher ends their ranks */
#define LAST_WORDS_NS (5 * NS_PER_S)

struct stall_watch {
    ARRAY(struct still_thread) threads;
    const struct mpi_item *mpi;
    uint64_t stalled_ns; /* 0 while it makes progress */
    bool needs_company;  /* a stall of this kind means nothing while other processes work */
    bool is_busy;
    uint64_t examine_due_ns, end_due_ns;
    bool was_asked_to_end;
};

static struct stall_watch *watch_of(struct watched *watched)
{
    if (!watched->stalls)
        watched->stalls = alloc_zeroed(1, sizeof *watched->stalls);
    return watched->stalls;
}

static void notice_stop(struct watched *watched, bool keeper_was_suspended)
{
    struct process_info *info = &watched->arena.header->info;
    struct proc_status status;
    info->is_stopped = proc_status(watched->pid, &status) && status.stopped;
    if (info->is_stopped || keeper_was_suspended)
        info->continued_ticks = clock_moment(info->flags).ticks;
}

static bool others_may_call_mpi(struct watched *watched)
{
    struct stall_watch *watch = watched->stalls;
    if (!watch->mpi)
        watch->mpi = arena_find_item(&watched->arena, STREAM_MPI, OWNER_PROCESS, 0);
    return watch->mpi && watch->mpi->flags & MPI_FLAG_THREAD_MULTIPLE;
}

/* A thread may well wait all day while others of its process work. */
static void look_at_threads(struct watched *watched)
{
    struct stall_watch *watch = watched->stalls;
    struct process_info info = watched->arena.header->info;
    info.seen = clock_moment(info.flags);
    uint64_t decisive_ns = 0, longest_ns = 0;
    bool computes = false, sleeps = false;
    struct listed_thread listed;
    for (size_t i = 0; blocked_list_thread(watched, i, &listed); i++) {
        ARRAY_EXTEND(&watch->threads, i + 1);
        struct still_thread *thread = &watch->threads.items[i];
        bool was_sampled = thread->samples != listed.item->samples;
        stillness_look(thread, &watched->arena, listed.item, listed.slot, info.seen.ticks);
        struct posture posture = posture_of(&info, listed.item, thread->told);
        if (!listed.item->tid || !posture_waits(posture.kind)) {
            computes |= listed.item->tid && posture.kind == POSTURE_WORKING && was_sampled;
            sleeps |= listed.item->tid && posture.kind != POSTURE_IDLE;
            continue;
        }
        bool decisive = posture.kind == POSTURE_LOCK ||
                        (posture_is_in_mpi(posture.kind) && !others_may_call_mpi(watched));
        uint64_t *kept_ns = decisive ? &decisive_ns : &longest_ns;
        *kept_ns = posture.ns > *kept_ns ? posture.ns : *kept_ns;
    }
    watch->stalled_ns = computes || decisive_ns > longest_ns ? decisive_ns : longest_ns;
    watch->needs_company = !(info.flags & PROCESS_MPI_STARTED) && !decisive_ns;
    watch->is_busy = computes || (sleeps && !longest_ns);
}

static struct process_info info_of(const struct watched *watched)
{
    struct process_info info = watched->arena.header->info;
    info.program[sizeof info.program - 1] = '\0';
    info.cpu = watched->seen_cpu;
    return info;
}

/* A program that reads what another one writes waits as long as that one works. */
static bool may_wait_for_company(const struct keeper *keeper, const struct watched *waiting)
{
    struct process_info own = info_of(waiting);
    if (waiting->standing != STANDING_PROGRAM && !process_did_work(&own))
        return true;
    ARRAY_EACH (other, &keeper->watched) {
        if (*other == waiting || (*other)->done)
            continue;
        struct process_info info = info_of(*other);
        if (plumbing_includes(info.program) ? plumbing_is_launcher(info.program) && !own.launch
                                            : !(*other)->stalls || (*other)->stalls->is_busy)
            return true;
    }
    return false;
}

static bool belongs_to(const struct watched *watched, uint64_t job)
{
    const struct process_info *info = watched->done ? NULL : &watched->arena.header->info;
    return info && (info->launch == job || process_job(info) == job);
}

void stalls_postpone(struct keeper *keeper, uint64_t job, bool for_good)
{
    ARRAY_EACH (watched, &keeper->watched) {
        if (!belongs_to(*watched, job))
            continue;
        struct stall_watch *watch = watch_of(*watched);
        uint64_t due_ns =
            for_good ? UINT64_MAX
                     : clock_ns(CLOCK_MONOTONIC) + LEAST_EXAMINATION_GAP_NS + watch->stalled_ns / 4;
        if (due_ns > watch->examine_due_ns)
            watch->examine_due_ns = due_ns;
    }
}

static void start_watchdog(struct keeper *keeper, const struct watched *watched)
{
    if (errands_are_overdue(FILES_PATIENCE_NS)) /* it works through the run folder */
        return;
    const struct process_info *info = &watched->arena.header->info;
    char job[24];
    snprintf(job, sizeof job, "%" PRIx64, process_job(info));
    const char *arguments[WATCHDOG_ARGUMENT_COUNT + 1] = {
        WATCHDOG_NAME,
        [WATCHDOG_FOLDER] = records_folder(keeper, info),
        [WATCHDOG_JOB] = job,
        [WATCHDOG_START_FOLDER] = keeper->claim.start_folder,
    };
    assistant_start(arguments, watched->log_descriptor, -1);
    stalls_postpone(keeper, process_job(info), false);
}

void stalls_end_job(struct keeper *keeper, uint64_t job)
{
    int here = 0;
    ARRAY_EACH (watched, &keeper->watched)
        here +=
            belongs_to(*watched, job) && (*watched)->arena.header->info.flags & PROCESS_MPI_STARTED;
    ARRAY_EACH (watched, &keeper->watched) {
        if (!belongs_to(*watched, job) || watch_of(*watched)->end_due_ns)
            continue;
        arena_set_flag(&(*watched)->arena, PROCESS_HUNG);
        bool spans_nodes = here && here < (*watched)->arena.header->info.rank_count;
        (*watched)->stalls->end_due_ns =
            clock_ns(CLOCK_MONOTONIC) + (spans_nodes ? OTHER_NODES_NS : 0);
    }
    keeper->stalls_due_ns = 0;
}

/* The runtime ends the process from its sample handler, whatever the program does with SIGTERM. */
static void end_if_due(struct watched *watched)
{
    struct stall_watch *watch = watched->stalls;
    if (!watch->end_due_ns || clock_ns(CLOCK_MONOTONIC) < watch->end_due_ns)
        return;
    __atomic_store_n(&watched->arena.header->must_end, true, __ATOMIC_RELEASE);
    kill(watched->pid, watch->was_asked_to_end ? SIGKILL : SIGURG);
    watch->was_asked_to_end = true;
    watch->end_due_ns += LAST_WORDS_NS;
}

void stalls_look(struct keeper *keeper)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), patience_ns = keeper->settings.hang_after_ns;
    bool was_suspended = keeper->stalls_due_ns && now_ns > keeper->stalls_due_ns + SUSPENDED_NS;
    uint64_t interval_ns = patience_ns / 10;
    keeper->stalls_due_ns = now_ns + (interval_ns < SHORTEST_INTERVAL_NS  ? SHORTEST_INTERVAL_NS
                                      : interval_ns > LONGEST_INTERVAL_NS ? LONGEST_INTERVAL_NS
                                                                          : interval_ns);
    ARRAY_EACH (watched, &keeper->watched) {
        if ((*watched)->done)
            continue;
        watch_of(*watched);
        end_if_due(*watched);
        if ((*watched)->stalls->end_due_ns || plumbing_includes(info_of(*watched).program))
            continue;
        notice_stop(*watched, was_suspended);
        look_at_threads(*watched);
    }
    ARRAY_EACH (watched, &keeper->watched) {
        const struct stall_watch *watch = (*watched)->stalls;
        if (watch && keeper->claim.folder && watch->stalled_ns >= patience_ns &&
            now_ns >= watch->examine_due_ns && !watch->end_due_ns &&
            !(watch->needs_company && may_wait_for_company(keeper, *watched)))
            start_watchdog(keeper, *watched);
    }
}

void stalls_free(struct stall_watch *watch)
{
    if (watch)
        free(watch->threads.items);
    free(watch);
}

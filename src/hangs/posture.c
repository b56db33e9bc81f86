#include "hangs/posture.h"

#include "arch/clock.h"

#define LONGEST_POLL_GAP_NS (2 * NS_PER_S)

/* Time during which the process was stopped or suspended does not count. */
static uint64_t ns_since(const struct process_info *info, uint64_t ticks)
{
    uint64_t run_ticks = saturating_difference(info->seen.ticks, info->started.ticks);
    uint64_t past_ticks = saturating_difference(
        info->seen.ticks, ticks > info->continued_ticks ? ticks : info->continued_ticks);
    if (!ticks || !run_ticks || past_ticks > run_ticks)
        return 0;
    return (uint64_t)((unsigned __int128)past_ticks *
                      saturating_difference(info->seen.ns, info->started.ns) / run_ticks);
}

/* A thread that has given up polling says nothing until its next call. */
static bool still_polls(const struct process_info *info, const struct thread_item *thread)
{
    if (!thread->wait.polling_ticks)
        return false;
    /* Ending a hung process takes a while, in which it polls no more. */
    uint64_t gap_ns = thread->mpi.site || info->flags & PROCESS_HUNG
                          ? 0
                          : ns_since(info, thread->mpi.since_ticks);
    return gap_ns < LONGEST_POLL_GAP_NS && gap_ns < ns_since(info, thread->wait.polling_ticks) / 3;
}

static struct posture posture_of_sleep(const struct process_info *info,
                                       const struct thread_item *thread,
                                       const struct stillness *stillness)
{
    if (!stillness || !stillness->since_ticks ||
        thread->last_sample_ticks > stillness->since_ticks ||
        thread->started_ticks > stillness->since_ticks)
        return (struct posture){POSTURE_WORKING, 0};
    return (struct posture){stillness->sleep == SLEEP_FOR_THREAD    ? POSTURE_FOR_THREAD
                            : stillness->sleep == SLEEP_FOR_OUTSIDE ? POSTURE_FOR_OUTSIDE
                                                                    : POSTURE_ASLEEP,
                            ns_since(info, stillness->since_ticks)};
}

struct posture posture_of(const struct process_info *info, const struct thread_item *thread,
                          const struct stillness *stillness)
{
    if (info->held)
        return (struct posture){info->held == HELD_AT_START ? POSTURE_HELD : POSTURE_CRASHED, 0};
    if (info->is_stopped)
        return (struct posture){POSTURE_STOPPED, 0};
    uint64_t polling_ticks = thread->wait.polling_ticks;
    if (stillness && stillness->busy_ticks > polling_ticks)
        polling_ticks = stillness->busy_ticks;
    if (still_polls(info, thread))
        return (struct posture){POSTURE_POLLING, ns_since(info, polling_ticks)};
    if (thread->mpi.site)
        return (struct posture){POSTURE_MPI, ns_since(info, thread->mpi.since_ticks)};
    if (thread->sync.released_ticks)
        return (struct posture){POSTURE_IDLE, 0};
    uint32_t waiting = thread->sync.waiting;
    struct posture sleep = posture_of_sleep(info, thread, stillness);
    bool is_libcs = waiting >= SYNC_MUTEX;
    bool may_time_out = waiting == SYNC_TIMED_MUTEX || (is_libcs && sleep.kind == POSTURE_ASLEEP &&
                                                        stillness->sleep != SLEEP_UNKNOWN);
    if (waiting < SYNC_BARRIER || may_time_out)
        return sleep;
    return (struct posture){is_libcs ? POSTURE_LOCK : POSTURE_OPENMP,
                            ns_since(info, thread->wait.sync_ticks)};
}

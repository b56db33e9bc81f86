/* Pauses and resumes the node's processes, on an order or when --start-after is due. */
#include "arch/clock.h"
#include "base/alloc.h"
#include "keeper/keeper.h"
#include "link/keeper_link.h"

static void apply(struct watched *watched, bool paused)
{
    struct process_info *info = &watched->arena.header->info;
    if (info->state == PROCESS_RUNNING)
        pause_set(info, paused, clock_moment(info->flags).ticks);
}

static void raise_flag(void)
{
    struct session *session = alloc_zeroed(1, sizeof *session);
    if (session_reach_own(session))
        keeper_flag_raise(session);
    free(session);
}

void pausing_set(struct keeper *keeper, bool paused)
{
    struct pausing *pausing = &keeper->pausing;
    if (!pausing->decided_ns)
        raise_flag();
    pausing->decided_ns = clock_ns(CLOCK_MONOTONIC);
    pausing->paused = paused;
    pausing->resume_due_ns = 0;
    ARRAY_EACH (watched, &keeper->watched)
        if (!(*watched)->done)
            apply(*watched, paused);
}

void pausing_look(struct keeper *keeper)
{
    uint64_t due_ns = keeper->pausing.resume_due_ns;
    if (due_ns && clock_ns(CLOCK_MONOTONIC) >= due_ns)
        pausing_set(keeper, false);
    else if (due_ns && due_ns < keeper->orders_due_ns)
        keeper->orders_due_ns = due_ns;
}

void pausing_welcome(struct keeper *keeper, struct watched *watched)
{
    struct pausing *pausing = &keeper->pausing;
    struct process_info *info = &watched->arena.header->info;
    if (!pausing->first_started_ns)
        pausing->first_started_ns = info->started.ns;
    if (!pausing->decided_ns && !pausing->resume_due_ns && info->start_after_ns) {
        pausing->resume_due_ns = pausing->first_started_ns + info->start_after_ns;
        pausing_look(keeper);
    }
    /* A forked child has its parent's state, which is newer than any decision before the fork. */
    if (!(info->flags & PROCESS_FORKED) && pausing->decided_ns)
        pause_set(info, pausing->paused, info->started.ticks);
    else if (pausing->decided_ns > info->started.ns)
        apply(watched, pausing->paused);
}

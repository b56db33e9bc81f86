/* Waits at a team's barriers and for its tasks. */
#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

/* NULL if the thread has no one to wait for. */
static struct membership *company_of(struct thread *thread)
{
    struct membership *member = thread ? teams_current(&thread->teams) : NULL;
    return member && member->size > 1 ? member : NULL;
}

static void arrive(struct thread *thread, const struct membership *member, struct known_site site)
{
    wait_begin(thread, site, process_ticks());
    if (thread->item->sync.waiting == SYNC_BARRIER)
        atomic_store_explicit(membership_last_arrival(member), (uint16_t)thread->slot,
                              memory_order_relaxed);
}

static uint16_t last_arrival(const struct thread *thread, const struct membership *member)
{
    return thread->item->sync.waiting == SYNC_BARRIER
               ? atomic_load_explicit(membership_last_arrival(member), memory_order_relaxed)
               : NOBODY;
}

EXPORT void hookline_internal_team_wait(enum sync_kind kind, const void *code)
{
    struct thread *thread = thread_current;
    const struct membership *member = company_of(thread);
    if (!member)
        return;
    /* LLVM gives the starter its own call as the place of the last barrier. */
    bool ends_region =
        thread->teams.depth && (uintptr_t)code + 1 == member->team->site.return_address;
    arrive(thread, member, site_at(thread, kind, member->frame, ends_region ? NULL : code));
}

EXPORT void hookline_internal_team_resume(bool passed_barrier)
{
    struct thread *thread = thread_current;
    struct membership *member = company_of(thread);
    if (!member)
        return;
    /* LLVM reports the end of a worker's last barrier as its next region begins, or at exit. */
    if (member == &thread->teams.as_worker && thread->item->sync.released_ticks) {
        teams_dismiss(thread);
        return;
    }
    wait_end(thread, process_ticks(), last_arrival(thread, member));
    member->barriers_passed += passed_barrier;
}

EXPORT uint64_t hookline_internal_task_begin(void)
{
    struct thread *thread = thread_current;
    uint32_t waiting = thread ? thread->item->sync.waiting : SYNC_NONE;
    if (waiting != SYNC_BARRIER && waiting != SYNC_TASKWAIT)
        return 0;
    uint64_t key = thread->waits.open.key;
    wait_end(thread, process_ticks(), NOBODY);
    return key;
}

EXPORT void hookline_internal_task_end(uint64_t interrupted)
{
    struct thread *thread = thread_current;
    const struct membership *member = interrupted ? company_of(thread) : NULL;
    if (member)
        arrive(thread, member, site_with_key(&thread->waits.sites, interrupted));
}

#include "runtime/openmp/teams.h"

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/regions/brief_calls.h"

const struct team *team_of_thread(void)
{
    const struct thread *thread = thread_current;
    const struct team *team = thread ? thread->teams.as_worker.team : NULL;
    return team && team->open && !thread->item->sync.released_ticks ? team : NULL;
}

static struct membership take_part(struct team *team, struct sync_site *site, uint64_t ticks)
{
    struct membership member = {.team = team, .frame = team->frame};
    if (site)
        site->calls += !process_is_paused();
    if (site && !site->opened_ticks) {
        site_open(site, ticks);
        member.site = site;
    }
    return member;
}

static void end_part(struct thread *thread, struct membership *member, uint64_t ticks,
                     uint16_t last_slot)
{
    if (thread->item->sync.waiting == SYNC_BARRIER)
        wait_end(thread, ticks, last_slot);
    else
        wait_forget(thread);
    if (member->site)
        site_close(member->site, thread->item, ticks);
    member->team = NULL;
}

EXPORT struct team *hookline_internal_team_open(struct call_site site, const void *code)
{
    struct thread *thread = thread_current || process_ensure_started() ? thread_current : NULL;
    if (!thread)
        return NULL;
    struct teams *teams = &thread->teams;
    if (teams->depth == TEAM_NESTING_LIMIT) {
        teams->unrecorded_depth++;
        return NULL;
    }
    enum sync_kind kind = teams_current(teams) ? SYNC_TEAM_NESTED : SYNC_TEAM_STARTED;
    struct sync_site *sums = site_at(thread, kind, 0, code).site;
    struct team *team = &teams->started[teams->depth];
    team->site = site;
    team->frame = sums && sums->team_frame ? sums->team_frame : frame_marker(MARKER_UNKNOWN_CODE);
    brief_calls_resume_timing(&thread->regions);
    team->opened_ticks = process_ticks();
    team->started_ticks = thread->item->region_ticks;
    team->outer = teams->as_worker.team;
    team->starter_slot = thread->slot;
    team->starter_region = thread->item->region;
    team->open = true;
    teams->as_starter[teams->depth++] = take_part(team, sums, team->opened_ticks);
    thread->item->joined_team = true;
    return team;
}

/* A nested team's workers end with it, so a slot may belong to another thread by now. */
static void release_workers(const struct membership *starter, uint64_t ticks, uint16_t last_slot)
{
    const struct team *team = starter->team;
    for (uint32_t number = 1; number < starter->size && number < SLOT_LIMIT; number++) {
        uint16_t slot = team->member_slots[number];
        struct thread_item *worker = thread_item_in_slot(slot);
        if (!worker || worker->sync.team_ticks != team->opened_ticks)
            continue;
        worker->sync.awaited_slot = last_slot;
        worker->pauses.at_release = process_paused_ticks(ticks);
        __atomic_store_n(&worker->sync.released_ticks, ticks, __ATOMIC_RELEASE);
    }
}

static void close_innermost(struct thread *thread)
{
    struct membership *member = &thread->teams.as_starter[--thread->teams.depth];
    uint64_t ticks = process_ticks();
    uint16_t last_slot =
        atomic_load_explicit(membership_last_arrival(member), memory_order_relaxed);
    member->team->open = false;
    release_workers(member, ticks, last_slot);
    end_part(thread, member, ticks, last_slot);
}

EXPORT void hookline_internal_team_close(void)
{
    struct thread *thread = thread_current;
    if (thread && thread->teams.unrecorded_depth)
        thread->teams.unrecorded_depth--;
    else if (thread && thread->teams.depth)
        close_innermost(thread);
}

void teams_dismiss(struct thread *thread)
{
    struct membership *member = &thread->teams.as_worker;
    struct sync_position *position = &thread->item->sync;
    if (!member->team)
        return;
    uint64_t released_ticks = __atomic_load_n(&position->released_ticks, __ATOMIC_ACQUIRE);
    if (released_ticks)
        end_part(thread, member, released_ticks, position->awaited_slot);
    else
        end_part(thread, member, process_ticks(), *membership_last_arrival(member));
}

static void join_as_worker(struct thread *thread, struct team *team, uint32_t size)
{
    struct thread_item *item = thread->item;
    teams_dismiss(thread);
    item->joined_team = true;
    item->sync.team_ticks = team ? team->opened_ticks : 0;
    item->sync.graft =
        regions_graft(&thread->regions, thread->slot, item, team ? team->starter_slot : 0,
                      team ? team->starter_region : 0);
    if (team) {
        item->sync.return_address = team->site.return_address;
        item->sync.sp = team->site.sp;
        item->sync.frame_pointer = team->site.frame_pointer;
        item->sync.starter_slot = (uint16_t)team->starter_slot;
        struct sync_site *sums = site_at(thread, SYNC_TEAM_JOINED, team->frame, NULL).site;
        thread->teams.as_worker = take_part(team, sums, process_ticks());
        thread->teams.as_worker.size = size;
    }
    __atomic_store_n(&item->sync.released_ticks, 0, __ATOMIC_RELEASE);
}

EXPORT void hookline_internal_team_join(struct team *team, uint32_t number, uint32_t size)
{
    struct thread *thread = thread_current;
    if (!thread)
        return;
    if (number == 0) {
        if (thread->teams.depth && !thread->teams.unrecorded_depth)
            teams_current(&thread->teams)->size = size;
        return;
    }
    if (team && number < SLOT_LIMIT && team->member_slots[number] != thread->slot)
        team->member_slots[number] = (uint16_t)thread->slot;
    join_as_worker(thread, team, size);
}

void teams_leave_thread(struct thread *thread)
{
    thread->teams.unrecorded_depth = 0;
    while (thread->teams.depth)
        close_innermost(thread);
    teams_dismiss(thread);
    wait_forget(thread);
    thread->item->sync = (struct sync_position){0};
    regions_graft(&thread->regions, thread->slot, thread->item, 0, 0);
}

#include "runtime/openmp/teams.h"

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

static _Thread_local struct team *employer;

const struct team *team_of_thread(void)
{
    return employer && employer->open ? employer : NULL;
}

void teams_forget(void)
{
    employer = NULL;
}

EXPORT struct team *hookline_internal_team_open(struct call_site site)
{
    struct thread *thread = thread_current;
    if (!thread || thread->teams.depth == TEAM_NESTING_LIMIT)
        return NULL;
    struct team *team = &thread->teams.started[thread->teams.depth++];
    *team = (struct team){site, thread->item->region_ticks, employer, thread->slot, true};
    return team;
}

EXPORT void hookline_internal_team_close(struct team *team)
{
    if (!team || !thread_current || !thread_current->teams.depth)
        return;
    team->open = false;
    thread_current->teams.depth--;
}

EXPORT struct team *hookline_internal_team_enter(struct team *team)
{
    struct team *previous = employer;
    if (!team || !thread_current || team->starter_slot != thread_current->slot)
        employer = team;
    if (team && thread_current)
        thread_current->item->joined_team = true;
    return previous;
}

/* OpenMP's parallel regions: who started them, who works in them, and who is last at a barrier. */
#ifndef HOOKLINE_RUNTIME_TEAMS_H
#define HOOKLINE_RUNTIME_TEAMS_H

#include "format/arena.h"
#include "unwind/unwind.h"

/* It lies in its starter's slot, which is never unmapped: an idle worker may still point at it. */
struct team {
    struct call_site site;
    uint64_t frame;
    uint64_t opened_ticks;
    uint64_t started_ticks; /* of its starter's last region event before it */
    struct team *outer;     /* that its starter works for */
    uint32_t starter_slot, starter_region;
    bool open;
    /* Members write the rest. No thread is two barriers ahead of another, so two entries do. */
    _Alignas(CHUNK_ALIGNMENT) _Atomic uint16_t last_arrivals[2];
    _Alignas(CHUNK_ALIGNMENT) uint16_t member_slots[SLOT_LIMIT]; /* by OpenMP's thread number */
};

/* One thread's part in a team. */
struct membership {
    struct team *team;
    struct sync_site *site; /* NULL if an outer call of the same region has the clock */
    uint64_t frame;
    uint32_t size, barriers_passed;
};

/* Only the thread itself writes them. */
struct teams {
    uint32_t depth, unrecorded_depth;
    struct membership as_worker, as_starter[TEAM_NESTING_LIMIT];
    struct team started[TEAM_NESTING_LIMIT];
};

struct thread;

/* NULL unless another thread started what this one works on. It is safe in a signal handler. */
const struct team *team_of_thread(void);

/* The innermost, or NULL. */
static inline struct membership *teams_current(struct teams *teams)
{
    return teams->unrecorded_depth ? NULL
           : teams->depth          ? &teams->as_starter[teams->depth - 1]
           : teams->as_worker.team ? &teams->as_worker
                                   : NULL;
}

static inline uint64_t teams_frame(struct teams *teams)
{
    const struct membership *member = teams_current(teams);
    return member ? member->frame : 0;
}

static inline _Atomic uint16_t *membership_last_arrival(const struct membership *member)
{
    return &member->team->last_arrivals[member->barriers_passed % 2];
}

/* Ends the wait and the work of a worker whose region is over. */
void teams_dismiss(struct thread *thread);

void teams_leave_thread(struct thread *thread);

#endif

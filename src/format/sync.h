/* What a thread records of OpenMP teams, and of its waits for other threads. */
#ifndef HOOKLINE_FORMAT_SYNC_H
#define HOOKLINE_FORMAT_SYNC_H

#include <stdbool.h>
#include <stdint.h>

#include "format/span.h"

enum { TEAM_NESTING_LIMIT = 8, SYNC_SITE_DEPTH = 8 };

/* In place of a slot. */
#define NOBODY UINT16_MAX

enum sync_kind {
    SYNC_NONE = 0,
    /* The thread's time in a parallel region. */
    SYNC_TEAM_STARTED = 1,
    SYNC_TEAM_NESTED = 2, /* which it started inside another */
    SYNC_TEAM_JOINED = 3,
    /* A worker between regions. Only samples have it. */
    SYNC_IDLE = 4,
    SYNC_BARRIER = 5,
    SYNC_TASKWAIT = 6,
    /* Locks, from here on. */
    SYNC_CRITICAL = 7,
    SYNC_ATOMIC = 8,
    SYNC_ORDERED = 9,
    SYNC_OMP_LOCK = 10,
    SYNC_OMP_NEST_LOCK = 11,
    /* Those of libc, from here on. */
    SYNC_MUTEX = 12,
    SYNC_TIMED_MUTEX = 13,
    SYNC_C11_MUTEX = 14,
    SYNC_READ_LOCK = 15,
    SYNC_WRITE_LOCK = 16,
    SYNC_KIND_COUNT
};

static inline bool sync_is_team(uint32_t kind)
{
    return kind >= SYNC_TEAM_STARTED && kind <= SYNC_TEAM_JOINED;
}

static inline const char *sync_name(uint64_t kind)
{
    static const char *const names[SYNC_KIND_COUNT] = {
        [SYNC_IDLE] = "OpenMP idle",
        [SYNC_BARRIER] = "OpenMP barrier",
        [SYNC_TASKWAIT] = "OpenMP taskwait",
        [SYNC_CRITICAL] = "OpenMP critical",
        [SYNC_ATOMIC] = "OpenMP atomic",
        [SYNC_ORDERED] = "OpenMP ordered",
        [SYNC_OMP_LOCK] = "omp_set_lock",
        [SYNC_OMP_NEST_LOCK] = "omp_set_nest_lock",
        [SYNC_MUTEX] = "pthread_mutex_lock",
        [SYNC_TIMED_MUTEX] = "pthread_mutex_timedlock",
        [SYNC_C11_MUTEX] = "mtx_lock",
        [SYNC_READ_LOCK] = "pthread_rwlock_rdlock",
        [SYNC_WRITE_LOCK] = "pthread_rwlock_wrlock",
    };
    return kind < SYNC_KIND_COUNT && names[kind] ? names[kind] : "OpenMP parallel region";
}

/* One kind of wait, or one parallel region, at one place in one named region. */
struct sync_site {
    uint64_t ticks;        /* without the call that is open now */
    uint64_t opened_ticks; /* of that call, or 0 */
    uint64_t calls;        /* only of parallel regions */
    uint32_t kind;
    uint32_t region;
    uint64_t team_frame; /* the innermost parallel region's place in the code, or 0 */
    /* Innermost first, up to a 0. The barrier that ends a parallel region has none. */
    uint64_t frames[SYNC_SITE_DEPTH];
    uint64_t paused_at_open;
};

/* In `span`, `what` is the site, and `detail` the slot that was waited for most. */
struct sync_span {
    struct span span;
    uint64_t lock;         /* its address, or 0 */
    uint32_t first_holder; /* as the wait began */
    uint32_t unused;
};

/* A worker learns only at its next region that the last one has ended. So the thread that started
 * that one writes `released_ticks` and `awaited_slot`; the rest is the thread's own. */
struct sync_position {
    uint64_t team_ticks;     /* when the region that it joined as a worker began; 0 for none */
    uint64_t released_ticks; /* when that region ended, or 0 */
    uint64_t return_address, sp, frame_pointer; /* of the starter's call; all 0 if unknown */
    uint32_t graft;                             /* the region node that stands for the starter's */
    uint16_t starter_slot;
    uint16_t awaited_slot;
    uint32_t waiting;  /* its kind */
    uint32_t doubtful; /* the wait may be a test for a lock, whose failure is not reported */
};

/* A worker's region node that has no name, calls or time, and stands for one of another thread. */
struct region_graft {
    uint32_t node;
    uint32_t starter_slot, starter_node;
};

#endif

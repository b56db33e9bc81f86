/* What a thread is doing, as far as progress goes, and for how long. The keeper asks this of a live
 * arena, and the diagnosis of an image. */
#ifndef HOOKLINE_HANGS_POSTURE_H
#define HOOKLINE_HANGS_POSTURE_H

#include "format/arena.h"

enum posture_kind {
    /* These go on by themselves, or may. */
    POSTURE_WORKING,
    POSTURE_ASLEEP, /* for a set time, or until a child ends */
    POSTURE_STOPPED,
    POSTURE_HELD,    /* for a debugger */
    POSTURE_CRASHED, /* and held for one */
    POSTURE_UNSEEN,  /* a rank without a record */
    /* These never help another. */
    POSTURE_IDLE, /* an OpenMP worker between regions */
    POSTURE_ENDED,
    /* These wait. */
    POSTURE_MPI,
    POSTURE_POLLING,
    POSTURE_LOCK,
    POSTURE_OPENMP,
    POSTURE_FOR_THREAD,
    POSTURE_FOR_OUTSIDE,
};

struct posture {
    enum posture_kind kind;
    uint64_t ns;
};

static inline bool posture_waits(enum posture_kind kind)
{
    return kind >= POSTURE_MPI;
}

static inline bool posture_is_in_mpi(enum posture_kind kind)
{
    return kind == POSTURE_MPI || kind == POSTURE_POLLING;
}

/* At the moment when the process was seen. `stillness` may be NULL. */
struct posture posture_of(const struct process_info *info, const struct thread_item *thread,
                          const struct stillness *stillness);

#endif

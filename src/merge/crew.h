/* The ranks of a launcher that were all told to merge one run. They make no MPI call: they meet in
 * a hidden folder of the run, and whoever creates it leads. The leader needs none of the others. */
#ifndef HOOKLINE_MERGE_CREW_H
#define HOOKLINE_MERGE_CREW_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct crew {
    char *folder; /* NULL if this process is on its own */
    bool leads;
    int rank, rank_count;
    int heart_pid;               /* the leader's child, which shows that it lives */
    uint64_t beat, beat_seen_ns; /* as another rank last read it */
    bool is_deserted;            /* the beats stopped */
};

typedef ARRAY(int) crew_ranks;

/* One that is on its own leads. */
struct crew crew_join(const char *run);

/* Whether the leader may send this rank orders. */
bool crew_may_work(const struct crew *crew);

/* For the leader: the other ranks, after a brief wait for any that have not come. */
crew_ranks crew_call_roll(struct crew *crew);

/* Sleeps between two looks at the folder. Returns false instead once the patience has run out, or
 * the leader has finished or is lost. */
bool crew_pause(struct crew *crew, uint64_t started_ns, uint64_t patience_ns);

/* The leader's leaving dismisses the others, who wait for that here. Returns false if the leader
 * was lost. */
bool crew_leave(struct crew *crew);

#endif

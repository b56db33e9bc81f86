/* What one rank is doing, in a few words. */
#ifndef HOOKLINE_LIVE_RANK_STATE_H
#define HOOKLINE_LIVE_RANK_STATE_H

#include "endings/ending.h"

enum state_kind { STATE_WORKING, STATE_WAITING, STATE_ENDED, STATE_FAILED };

struct rank_state {
    enum state_kind kind;
    char *label;                    /* such as "computing", "MPI_Recv" or "exit 0" */
    char *region, *where, *partner; /* empty if there is none */
    uint64_t call_ns;               /* how long it has been in its MPI call */
    size_t thread_count;            /* that work */
};

struct rank_state rank_state_of(struct ending_reader *reader, const struct image *image);
void rank_state_free(struct rank_state *state);

#endif

/* A tally on all cores that also keeps some of each rank's own values. */
#ifndef HOOKLINE_PROFILE_TALLY_SHARED_H
#define HOOKLINE_PROFILE_TALLY_SHARED_H

#include "profile/tally.h"

/* `note` may run in another process. It reads a rank's values with tally_of_rank, and fills in
 * `count` numbers. `take` is given these in this process, rank by rank in order. */
struct rank_notes {
    size_t count;
    void (*note)(const struct tally *tally, uint64_t *numbers, const void *view);
    void (*take)(const struct profile_process *process, const uint64_t *numbers, const void *view);
};

void tally_run_shared_by_rank(struct tally *tally, const struct selection *selection,
                              size_t key_count, size_t column_count, tally_visitor *visit,
                              struct rank_notes notes, const void *view);

#endif

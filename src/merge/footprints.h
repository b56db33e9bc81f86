/* Resident memory over time, stacks and crowded cores, on their way into profile.db. */
#ifndef HOOKLINE_MERGE_FOOTPRINTS_H
#define HOOKLINE_MERGE_FOOTPRINTS_H

#include "merge/database.h"
#include "store/thread_numbers.h"

/* Of one process. Until they are written, `thread` fields hold slots. */
struct footprints {
    ARRAY(struct resident_point) points;
    ARRAY(struct resident_rise) rises;
    ARRAY(struct thread_footprint) threads; /* by slot */
};

struct translation;

/* `map` gives the contexts of the thread's sample nodes. */
void footprints_add_thread(const struct translation *translation, const uint32_t *map);

void footprints_write(struct footprints *footprints, struct database *database,
                      const thread_numbers *threads, size_t id);
void footprints_free(struct footprints *footprints);

#endif

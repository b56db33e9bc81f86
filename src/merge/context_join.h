/* Joins a worker's contexts to the run's. Both number things as they first meet them, so joining
 * the batches in their order gives the numbers that one process would, however they were cut. */
#ifndef HOOKLINE_MERGE_CONTEXT_JOIN_H
#define HOOKLINE_MERGE_CONTEXT_JOIN_H

#include "merge/contexts.h"
#include "merge/parcel.h"

/* The run's numbers, by the worker's. */
struct renumbering {
    ARRAY(uint32_t) modules, locations, contexts;
};

void context_join_pass(struct contexts *part, struct parcel *parcel);
struct renumbering context_join(struct contexts *whole, struct parcel *packed_part);

bool renumbering_fits(const struct renumbering *numbers, const struct contexts *part);
void renumbering_pass(struct renumbering *numbers, struct parcel *parcel);
void renumbering_free(struct renumbering *numbers);

#endif

/* Consecutive processes that one worker reads. */
#ifndef HOOKLINE_MERGE_BATCH_H
#define HOOKLINE_MERGE_BATCH_H

#include "merge/cast.h"
#include "merge/parcel.h"

/* As the worker has it, with a file for each place. */
struct batch {
    ARRAY(struct cast_member) members;
    record_places places;
    record_files files;
};

/* The next batch: as many of the members from `first` on as fit the limits. */
size_t batch_size(const struct cast *cast, size_t first, size_t most_members);

void batch_pack(const struct cast_member *members, size_t count, struct parcel *parcel);

/* A worker that is not the leader's child has none of its descriptors. */
struct batch batch_unpack(struct parcel *parcel, bool has_descriptors);
void batch_free(struct batch *batch);

#endif

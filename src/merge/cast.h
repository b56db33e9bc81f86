/* Decides which of the recorded processes are the ranks, and which others are worth listing. */
#ifndef HOOKLINE_MERGE_CAST_H
#define HOOKLINE_MERGE_CAST_H

#include "store/record_reader.h"

/* A process: one program image, or several that followed each other by exec. */
struct cast_member {
    const struct record_place *images; /* in the order in which they ran */
    size_t image_count;
    const struct record_place *leading; /* the image that gives it its name */
    uint64_t cpu_ns;
    int rank; /* or NO_RANK */
};

struct cast {
    ARRAY(struct cast_member) members; /* the ranks in order, then the others, largest first */
    int expected_ranks;
    uint64_t unlisted_count, unlisted_cpu_ns; /* others that are small, or too many */
    uint64_t all_cpu_ns;                      /* of every process, from its very start */
};

/* Sorts `places` and drops outdated copies. The members point into it. */
struct cast cast_choose(record_places *places);

/* Of its images, unpacked. */
uint64_t cast_member_bytes(const struct cast_member *member);

#endif

/* The workers that the leader of a merge gives orders to. Whatever becomes of one, its orders are
 * answered: the leader stands in for it. */
#ifndef HOOKLINE_MERGE_POSTS_H
#define HOOKLINE_MERGE_POSTS_H

#include "merge/merge.h"
#include "merge/worker.h"

struct post {
    struct channel channel;
    int pid; /* if it is the leader's child */
    bool is_lost;
    struct parcel orders[2]; /* the last but one, and the last */
    struct worker stand_in;
    uint64_t ordered_ns;
};

struct posts {
    struct post *items;
    size_t count, lost_count;
    uint64_t slowest_ns; /* of the answers so far */
};

/* None, if the run is merged as fast without. */
struct posts posts_open(const struct cast *cast, struct merge_help help);
void posts_close(struct posts *posts);

/* Takes over the order. */
void posts_order(struct posts *posts, struct post *post, struct parcel order);

/* Gives the answer to its last order, with the report taken off. Returns false if the records no
 * longer give what they gave before. */
bool posts_await(struct posts *posts, struct post *post, struct batch_report *report,
                 struct parcel *answer);

#endif

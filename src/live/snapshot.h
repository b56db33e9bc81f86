/* The processes of a running job, as fresh as they can be had. All that looks into a job gets its
 * images from here. */
#ifndef HOOKLINE_LIVE_SNAPSHOT_H
#define HOOKLINE_LIVE_SNAPSHOT_H

#include "live/running.h"
#include "merge/cast.h"
#include "symbols/shelf.h"

enum snapshot_reach {
    REACH_THIS_NODE, /* the others' checkpoints are read, and nothing is written */
    REACH_ALL_NODES,
};

struct snapshot {
    record_files files;
    record_places places;
    struct cast cast; /* of the launch that runs, and what else runs beside it */
    int handed_over;  /* holds the record that this node's keeper gave, or is -1 */
    uint64_t taken_epoch_ns;
};

/* After REACH_ALL_NODES, `running` names the nodes that did not answer. */
void snapshot_take(struct snapshot *snapshot, struct running *running, enum snapshot_reach reach);
void snapshot_free(struct snapshot *snapshot);

bool snapshot_has_running(const struct snapshot *snapshot);

/* The image that the process runs now, or ended in. */
static inline const struct record_place *snapshot_place(const struct cast_member *member)
{
    return &member->images[member->image_count - 1];
}

/* Returns false if its record is damaged. Otherwise image_free must follow. */
bool snapshot_load(const struct cast_member *member, struct symbol_shelf *shelf,
                   struct image *image);

/* How old a record was when the snapshot was taken. */
uint64_t snapshot_age_ns(const struct snapshot *snapshot, const struct record_file *file);

bool snapshot_is_from_here(const struct snapshot *snapshot, const struct record_file *file);

#endif

/* Where the threads of a snapshot are, for `stacks` and for one rank in `top`. */
#ifndef HOOKLINE_LIVE_JOB_STACKS_H
#define HOOKLINE_LIVE_JOB_STACKS_H

#include "endings/ending.h"
#include "live/snapshot.h"
#include "live/stack_tree.h"

/* Adds each thread of a running process to the tree, and to `rows` unless that is NULL. */
void job_stacks_add(struct stack_tree *tree, json_t *rows, struct ending_reader *reader,
                    const struct image *image, int rank);

/* Such as "12 s" or "3 h 5 min": coarse, so that ranks agree and a screen stays calm. */
struct figure figure_duration(uint64_t ns);

#endif

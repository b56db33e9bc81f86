/* Gets all processes of a run into the merge, in their order, with or without workers. */
#ifndef HOOKLINE_MERGE_DISPATCH_H
#define HOOKLINE_MERGE_DISPATCH_H

#include "merge/cast.h"
#include "merge/digest.h"
#include "merge/merge.h"

/* A failure is left as the database's problem. */
void dispatch_processes(struct gathering *gathering, const struct cast *cast,
                        struct merge_help help);

#endif

/* The nodes on which the launcher started a job, by which those without a record are named. */
#ifndef HOOKLINE_STORE_NODE_LIST_H
#define HOOKLINE_STORE_NODE_LIST_H

#include "base/numbering.h"

/* `list` is in Slurm's notation, such as "gpu7,node[01-40,52]". The first list saved stays. */
void node_list_save(const char *folder, const char *list);

/* The same with the list of this process's job step, if it has one. */
void node_list_save_own(const char *folder);

/* No names if no list was saved, or it is malformed. */
struct text_numbering node_list_read(const char *folder);

#endif

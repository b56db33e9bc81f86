/* Estimates what the recording cost a process, from its counts of events and their unit costs. */
#ifndef HOOKLINE_MERGE_OVERHEAD_ROWS_H
#define HOOKLINE_MERGE_OVERHEAD_ROWS_H

#include "merge/database.h"
#include "merge/translation.h"

void overhead_rows_add_thread(const struct translation *translation, struct overhead *overhead);

/* Threads pay side by side, so the one that pays most stands for the process. */
void overhead_rows_write(struct database *database, const struct process_costs *costs, size_t id);

#endif

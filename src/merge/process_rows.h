/* Writes what profile.db has of one process alone: its row, its threads and its costs. */
#ifndef HOOKLINE_MERGE_PROCESS_ROWS_H
#define HOOKLINE_MERGE_PROCESS_ROWS_H

#include "merge/read_process.h"

/* The rows go to the database of `trace`, which has the process's events and gives its ID. The
 * digest is then complete. */
void process_rows_write(struct read_process *process, struct trace_rows *trace);

#endif

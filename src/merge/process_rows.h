/* Writes one process to profile.db: its row, its threads, its costs and its ending. */
#ifndef HOOKLINE_MERGE_PROCESS_ROWS_H
#define HOOKLINE_MERGE_PROCESS_ROWS_H

#include "merge/cast.h"
#include "merge/contexts.h"
#include "merge/ending_rows.h"
#include "merge/mpi_rows.h"
#include "merge/trace_rows.h"

/* Returns false, having written nothing, if its leading image cannot be read. */
bool process_rows_write(struct database *database, struct contexts *contexts,
                        struct ending_writer *endings, struct mpi_job *job,
                        struct trace_rows *trace, const struct cast_member *member, size_t id);

#endif

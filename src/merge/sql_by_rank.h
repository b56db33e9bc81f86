/* All that the SQL views say of single ranks, from one pass over the costs. */
#ifndef HOOKLINE_MERGE_SQL_BY_RANK_H
#define HOOKLINE_MERGE_SQL_BY_RANK_H

#include "merge/database.h"
#include "views/view.h"

enum rank_subject { SUBJECT_FUNCTIONS, SUBJECT_REGIONS, SUBJECT_MPI_CALLS, SUBJECT_COUNT };

/* `sums` are the report's rows of each subject, the costliest first. Stores the rows by rank of as
 * many as the budget allows, and gives all their `by_rank` and their spread. Gives `ranks` their
 * `mpi_s`, and the rows of `digest`, which may be NULL, their spread. */
void sql_by_rank_write(struct database *database, const struct report *report,
                       json_t *const sums[SUBJECT_COUNT], json_t *ranks, json_t *digest);

#endif

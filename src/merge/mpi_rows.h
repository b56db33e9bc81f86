/* The rows of profile.db that take all ranks' MPI calls together. */
#ifndef HOOKLINE_MERGE_MPI_ROWS_H
#define HOOKLINE_MERGE_MPI_ROWS_H

#include "analysis/mpi_job.h"
#include "merge/database.h"

/* Also frees them. */
void mpi_rows_write_peers(struct database *database, struct mpi_process *process, size_t id);

/* Takes over the process, whose `id`, `rank` and threads' numbers are set. */
void mpi_rows_add(struct mpi_job *job, struct mpi_process *process, const char *node);

void mpi_rows_write(struct mpi_job *job, struct database *database);

#endif

/* What one image recorded of MPI: costs for its call sites, and a part of the search for waits. */
#ifndef HOOKLINE_MERGE_MPI_COSTS_H
#define HOOKLINE_MERGE_MPI_COSTS_H

#include "merge/translation.h"

void mpi_costs_add_thread(const struct translation *translation, const struct module_map *modules);

/* After all threads. */
void mpi_costs_add_process(struct process_costs *costs, const struct image *image);

#endif

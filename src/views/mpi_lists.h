/* The lists under the key `mpi`, which docs/mpi.md describes. */
#ifndef HOOKLINE_VIEWS_MPI_LISTS_H
#define HOOKLINE_VIEWS_MPI_LISTS_H

#include "views/view.h"

json_t *mpi_calls(const struct report *report);
json_t *mpi_sites(const struct report *report);
json_t *mpi_leaks(const struct report *report);
json_t *mpi_peers(const struct report *report);

#endif

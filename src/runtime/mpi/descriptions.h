/* MPI libraries of no built-in family, which a site has described with `hookline-site mpi`. */
#ifndef HOOKLINE_RUNTIME_MPI_DESCRIPTIONS_H
#define HOOKLINE_RUNTIME_MPI_DESCRIPTIONS_H

#include "runtime/mpi/library.h"

/* NULL unless a whole description has this library's name and version. Call it only once, and not
 * from a signal handler. */
const struct mpi_interface *descriptions_find(void *library, const char *path);

struct arrival descriptions_read_status(const void *status);

#endif

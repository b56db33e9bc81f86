/* Finds the MPI library's own functions, whichever MPI it is and however it was loaded. */
#ifndef HOOKLINE_RUNTIME_MPI_SYMBOL_H
#define HOOKLINE_RUNTIME_MPI_SYMBOL_H

/* Returns NULL if no library defines it. Not for signal handlers. */
void *mpi_symbol_find(const char *name);

#endif

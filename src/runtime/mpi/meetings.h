/* The times of some of the calls at which all ranks meet, spread over the run. */
#ifndef HOOKLINE_RUNTIME_MPI_MEETINGS_H
#define HOOKLINE_RUNTIME_MPI_MEETINGS_H

#include "runtime/mpi/call.h"

/* For MEETING_INIT and MEETING_FINALIZE. */
void meetings_note_end(struct mpi_call *call, uint64_t number);

/* For a blocking call with the trait MEETS that has succeeded. */
void meetings_note(struct mpi_call *call, const struct operation *operation);

#endif

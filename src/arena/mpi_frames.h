/* Shows a sample inside MPI as the call that the program made. It is safe in a signal handler. */
#ifndef HOOKLINE_ARENA_MPI_FRAMES_H
#define HOOKLINE_ARENA_MPI_FRAMES_H

#include "format/mpi.h"
#include "unwind/unwind.h"

/* Replaces the frames of the library and its language bindings with one for the call's site. */
void mpi_frames_fold(struct call_stack *stack, struct unwinder *unwinder,
                     const struct mpi_position *position);

#endif

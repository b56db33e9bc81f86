! Ranks and threads that differ. Each rank writes the seconds that it measured to planted.RANK.
#include "hookline_oft.h"
#include "library.F90"
PROGRAM job
USE mpi
USE physics
IMPLICIT NONE
INTEGER :: rank, error, i, unit
REAL(8) :: in_flux = 0, in_job = 0
CHARACTER(LEN=16) :: way
CALL GET_COMMAND_ARGUMENT(1, way)
CALL MPI_Init(error)
CALL MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
DEBUG_STACK_PUSH
IF (way == 'abort' .AND. rank == 1) CALL MPI_Abort(MPI_COMM_WORLD, 99, error)
CALL pass(0.03d0, in_job)
DEBUG_STACK_POP
!$omp parallel num_threads(2) reduction(+:in_flux)
DO i = 0, rank
  CALL flux(0.04d0, in_flux)
END DO
DO i = 1, 600
  CALL tiny(.FALSE.)
END DO
!$omp end parallel
OPEN (NEWUNIT=unit, FILE='planted.'//ACHAR(48 + rank))
WRITE (unit, *) in_flux, in_job
CLOSE (unit)
IF (way == 'early') DEBUG_PROFILE_PRINT
CALL MPI_Barrier(MPI_COMM_WORLD, error)
IF (rank == 0) PRINT '(A)', 'done'
CALL MPI_Finalize(error)
END PROGRAM job

! Rank 1 calls MPI_Abort while the others wait for it.
subroutine culprit()
  use mpi
  implicit none
  integer :: error
  call MPI_Abort(MPI_COMM_WORLD, 7, error) ! HERE
  print *, "not reached"
end subroutine

program aborts
  use mpi
  implicit none
  integer :: rank, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  if (rank == 1) call culprit()
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program

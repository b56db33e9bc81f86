! Starts and ends MPI through the binding that -cpp -DBINDING=0, 1 or 2 picks.
program bindings
#if BINDING == 2
  use mpi_f08
#elif BINDING == 1
  use mpi
#endif
  implicit none
#if BINDING == 0
  include 'mpif.h'
#endif
  integer :: rank, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  ! A child that uses more CPU time than the rank must not be taken for it.
  call execute_command_line('"$BUSY_CHILD" 0.2 > /dev/null')
  print '(i0)', rank
  call MPI_Finalize(error)
end program bindings

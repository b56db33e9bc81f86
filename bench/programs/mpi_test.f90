! The `test` mode of mpi_calls.c, with the same arguments and output, through `use mpi`.
program mpi_test_calls
  use mpi
  implicit none
  integer :: batches, calls, batch, i, rank, pending, error
  integer, asynchronous :: last_word
  logical :: done
  double precision :: started
  double precision, allocatable :: seconds(:)
  character(len=32) :: word

  call get_command_argument(2, word)
  read (word, *) batches
  call get_command_argument(3, word)
  read (word, *) calls
  allocate (seconds(batches))

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Irecv(last_word, 1, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, pending, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  do batch = 1, batches
    started = MPI_Wtime()
    do i = 1, calls
      call MPI_Test(pending, done, MPI_STATUS_IGNORE, error)
    end do
    seconds(batch) = MPI_Wtime() - started
  end do
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Ssend(rank, 1, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, error)
  call MPI_Wait(pending, MPI_STATUS_IGNORE, error)

  ! Without the faster half, the least that is left is the median.
  do batch = 1, batches / 2
    seconds(minloc(seconds, 1)) = huge(started)
  end do
  if (rank == 0) print '(a, f0.2)', 'ns ', minval(seconds) * 1d9 / calls
  call MPI_Finalize(error)
end program mpi_test_calls

! Solves Poisson's equation in a cube with MPI and OpenMP, and checks the answer.
! Usage: poisson [POINTS_PER_EDGE]
program poisson
   use mpi_f08
   use hookline
   use grid
   use problem
   use solver
   implicit none
   type(slab) :: s
   real(dp), allocatable :: f(:, :, :), u(:, :, :)
   real(dp) :: error
   integer :: provided, rank, ranks, iterations

   call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   call MPI_Comm_size(MPI_COMM_WORLD, ranks)

   call hookline_begin('set-up')
   s = make_slab(points_per_edge(), rank, ranks)
   call allocate_field(s, f)
   call allocate_field(s, u)
   call set_source(s, f)
   call hookline_end('set-up')

   call hookline_begin('solve')
   call conjugate_gradients(s, f, u, iterations)
   call hookline_end('solve')

   error = largest_error(s, u)
   if (rank == 0) print '(a, i0, a, i0, a, es7.1)', 'Poisson on ', s%n, '^3 points: ', &
      iterations, ' iterations, largest error ', error
   call MPI_Finalize()

   ! The stencil is accurate to second order.
   if (.not. error < s%h**2) error stop 'the answer is wrong'

contains

   integer function points_per_edge() result(n)
      character(len=32) :: argument
      integer :: status

      n = 112
      if (command_argument_count() == 0) return
      call get_command_argument(1, argument)
      read (argument, *, iostat=status) n
      if (status /= 0 .or. n < ranks) error stop 'usage: poisson [POINTS_PER_EDGE >= ranks]'
   end function points_per_edge

end program poisson

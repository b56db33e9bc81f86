! The unit cube, cut along z into one slab a rank.
module grid
   use, intrinsic :: iso_fortran_env, only: dp => real64
   use mpi_f08
   use hookline
   implicit none
   private
   public :: dp, slab, make_slab, allocate_field, exchange_halos

   type :: slab
      integer :: n             ! interior points along each edge of the cube
      integer :: first, last   ! this rank's planes
      integer :: below, above  ! the neighbouring ranks
      real(dp) :: h            ! distance between points
   end type slab

contains

   function make_slab(n, rank, ranks) result(s)
      integer, intent(in) :: n, rank, ranks
      type(slab) :: s

      s%n = n
      s%h = 1.0_dp/(n + 1)
      s%first = rank*n/ranks + 1
      s%last = (rank + 1)*n/ranks
      s%below = merge(rank - 1, MPI_PROC_NULL, rank > 0)
      s%above = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)
   end function make_slab

   ! A field has one more layer on each side: the zero boundary, or a neighbour's plane.
   subroutine allocate_field(s, u)
      type(slab), intent(in) :: s
      real(dp), allocatable, intent(out) :: u(:, :, :)

      allocate (u(0:s%n + 1, 0:s%n + 1, s%first - 1:s%last + 1), source=0.0_dp)
   end subroutine allocate_field

   subroutine exchange_halos(s, u)
      type(slab), intent(in) :: s
      real(dp), contiguous, intent(inout) :: u(0:, 0:, s%first - 1:)

      call hookline_begin('halo exchange')
      call shift(u(:, :, s%last), s%above, u(:, :, s%first - 1), s%below)
      call shift(u(:, :, s%first), s%below, u(:, :, s%last + 1), s%above)
      call hookline_end('halo exchange')
   end subroutine exchange_halos

   subroutine shift(sent, destination, received, source)
      real(dp), contiguous, intent(in) :: sent(:, :)
      real(dp), contiguous, intent(inout) :: received(:, :)
      integer, intent(in) :: destination, source

      call MPI_Sendrecv(sent, size(sent), MPI_DOUBLE_PRECISION, destination, 0, &
                        received, size(received), MPI_DOUBLE_PRECISION, source, 0, &
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE)
   end subroutine shift

end module grid

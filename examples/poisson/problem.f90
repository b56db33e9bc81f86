! A problem whose answer is known: u = g(x) g(y) g(z), with g(x) = x (1 - x) exp(x).
module problem
   use mpi_f08
   use grid
   implicit none
   private
   public :: set_source, largest_error

contains

   elemental real(dp) function g(x)
      real(dp), intent(in) :: x
      g = x*(1 - x)*exp(x)
   end function g

   ! -g''(x)/g(x)
   elemental real(dp) function curvature(x)
      real(dp), intent(in) :: x
      curvature = (x + 3)/(1 - x)
   end function curvature

   subroutine set_source(s, f)
      type(slab), intent(in) :: s
      real(dp), intent(inout) :: f(0:, 0:, s%first - 1:)
      real(dp) :: x(s%n)
      integer :: i, j, k

      x = [(i*s%h, i=1, s%n)]
      !$omp parallel do
      do k = s%first, s%last
         do j = 1, s%n
            f(1:s%n, j, k) = g(x)*g(x(j))*g(x(k))*(curvature(x) + curvature(x(j)) + curvature(x(k)))
         end do
      end do
   end subroutine set_source

   function largest_error(s, u) result(largest)
      type(slab), intent(in) :: s
      real(dp), intent(in) :: u(0:, 0:, s%first - 1:)
      real(dp) :: largest, local, gx(s%n)
      integer :: i, j, k

      gx = g([(i*s%h, i=1, s%n)])
      local = 0
      do k = s%first, s%last
         do j = 1, s%n
            local = max(local, maxval(abs(u(1:s%n, j, k) - gx*gx(j)*gx(k))))
         end do
      end do
      call MPI_Allreduce(local, largest, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
   end function largest_error

end module problem

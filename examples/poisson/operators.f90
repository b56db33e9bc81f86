! The loops over a slab, each shared among OpenMP threads.
module operators
   use mpi_f08
   use grid
   implicit none
   private
   public :: apply_laplacian, dot, combine

contains

   ! v = -laplace(u), by the seven-point stencil
   subroutine apply_laplacian(s, u, v)
      type(slab), intent(in) :: s
      real(dp), contiguous, intent(inout) :: u(0:, 0:, s%first - 1:), v(0:, 0:, s%first - 1:)
      real(dp) :: scale
      integer :: i, j, k

      call exchange_halos(s, u)
      scale = 1/s%h**2
      !$omp parallel do
      do k = s%first, s%last
         do j = 1, s%n
            do i = 1, s%n
               v(i, j, k) = scale*(6*u(i, j, k) - u(i - 1, j, k) - u(i + 1, j, k) &
                                   - u(i, j - 1, k) - u(i, j + 1, k) &
                                   - u(i, j, k - 1) - u(i, j, k + 1))
            end do
         end do
      end do
   end subroutine apply_laplacian

   ! The inner product over all ranks
   function dot(s, u, v) result(total)
      type(slab), intent(in) :: s
      real(dp), contiguous, intent(in) :: u(0:, 0:, s%first - 1:), v(0:, 0:, s%first - 1:)
      real(dp) :: total, local
      integer :: k

      local = 0
      !$omp parallel do reduction(+:local)
      do k = s%first, s%last
         local = local + sum(u(:, :, k)*v(:, :, k))
      end do
      call MPI_Allreduce(local, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
   end function dot

   ! u = a*u + b*v
   subroutine combine(s, a, u, b, v)
      type(slab), intent(in) :: s
      real(dp), intent(in) :: a, b
      real(dp), contiguous, intent(inout) :: u(0:, 0:, s%first - 1:)
      real(dp), contiguous, intent(in) :: v(0:, 0:, s%first - 1:)
      integer :: k

      !$omp parallel do
      do k = s%first, s%last
         u(:, :, k) = a*u(:, :, k) + b*v(:, :, k)
      end do
   end subroutine combine

end module operators

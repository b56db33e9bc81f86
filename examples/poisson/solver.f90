! Conjugate gradients for -laplace(u) = f.
module solver
   use hookline
   use grid
   use operators
   implicit none
   private
   public :: conjugate_gradients

   real(dp), parameter :: tolerance = 1.0e-8_dp  ! of the residual, relative to f

contains

   ! u must start at zero.
   subroutine conjugate_gradients(s, f, u, iterations)
      type(slab), intent(in) :: s
      real(dp), contiguous, intent(in) :: f(:, :, :)
      real(dp), contiguous, intent(inout) :: u(:, :, :)
      integer, intent(out) :: iterations
      real(dp), allocatable :: residual(:, :, :), direction(:, :, :), image(:, :, :)
      real(dp) :: norm_squared, previous, goal, step

      call allocate_field(s, image)
      allocate (residual, direction, source=f)
      norm_squared = dot(s, residual, residual)
      goal = tolerance**2*norm_squared

      do iterations = 1, 10*s%n
         call hookline_begin('stencil')
         call apply_laplacian(s, direction, image)
         call hookline_end('stencil')

         call hookline_begin('update')
         step = norm_squared/dot(s, direction, image)
         call combine(s, 1.0_dp, u, step, direction)
         call combine(s, 1.0_dp, residual, -step, image)
         previous = norm_squared
         norm_squared = dot(s, residual, residual)
         call combine(s, norm_squared/previous, direction, 1.0_dp, residual)
         call hookline_end('update')

         if (norm_squared < goal) exit
      end do
   end subroutine conjugate_gradients

end module solver

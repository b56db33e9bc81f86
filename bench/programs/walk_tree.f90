! Walks the tree from call_tree.py on every thread for a fixed time.
! Prints the nanoseconds that a call takes its thread, and the number of calls in all.
program walk_tree
   use omp_lib, only: omp_get_wtime
   implicit none
   real(8), parameter :: warm_up_s = 0.03d0, timed_s = 0.15d0
   integer(8) :: untimed_calls, timed_calls
   real(8) :: untimed_s, threads_s

   untimed_calls = 0
   timed_calls = 0
   untimed_s = 0
   threads_s = 0

   ! Dr.Hook must start outside a parallel region.
   call walk_for(0d0, untimed_calls, untimed_s)

   !$omp parallel reduction(+:untimed_calls, untimed_s, timed_calls, threads_s)
   call walk_for(warm_up_s, untimed_calls, untimed_s)
   !$omp barrier
   call walk_for(timed_s, timed_calls, threads_s)
   !$omp end parallel

   print *, 1d9*threads_s/timed_calls, untimed_calls + timed_calls

contains

   subroutine walk_for(duration_s, calls, elapsed_s)
      real(8), intent(in) :: duration_s
      integer(8), intent(inout) :: calls
      real(8), intent(out) :: elapsed_s
      character(len=64) :: buffer
      real(8) :: start

      start = omp_get_wtime()
      do
         call step_0_0(calls, buffer)
         elapsed_s = omp_get_wtime() - start
         if (elapsed_s >= duration_s) exit
      end do
   end subroutine walk_for

end program walk_tree

! Thread 1 keeps thread 0 waiting. Each routine prints the seconds that it saw that take.
module delays
  use omp_lib
  implicit none
  real(8), volatile :: sink = 0
  logical, volatile :: held = .false.
contains
  subroutine slow_work()
    real(8) :: start
    integer :: i
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.2)
      do i = 1, 5000
        sink = sink + 1
      end do
    end do
  end subroutine

  subroutine at_region_end()
    real(8) :: arrived(0:1)
    integer :: i
    !$omp parallel do num_threads(2) schedule(static) ! the loop
    do i = 0, 1
      if (i == 1) call slow_work()
      arrived(i) = omp_get_wtime()
    end do
    print *, 'at_region_end', arrived(1) - arrived(0)
  end subroutine

  subroutine at_lock()
    integer(omp_nest_lock_kind) :: lock
    real(8) :: start
    call omp_init_nest_lock(lock)
    !$omp parallel num_threads(2) private(start)
    do while (omp_get_thread_num() == 0 .and. .not. held)
    end do
    start = omp_get_wtime()
    call omp_set_nest_lock(lock)
    if (held) print *, 'at_lock', omp_get_wtime() - start
    held = .true.
    if (omp_get_thread_num() == 1) call slow_work()
    call omp_unset_nest_lock(lock)
    !$omp end parallel
  end subroutine
end module

program main
  use delays
  call at_region_end()
  call at_lock()
end program

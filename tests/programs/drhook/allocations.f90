! Known allocations, for MEMPROF.
program allocations
  use yomhook, only: dr_hook, jphook
  implicit none
  real(jphook) :: handle
  real(8), pointer :: kept(:)
  integer :: step

  call dr_hook('MAIN', 0, handle)
  do step = 1, 3
    call work(1000000)
    call leak(1000)
  end do
  call dr_hook('MAIN', 1, handle)
contains
  subroutine work(count)
    integer, intent(in) :: count
    real(8), allocatable, volatile :: scratch(:)
    real(jphook) :: handle
    call dr_hook('WORK', 0, handle)
    allocate(scratch(count))
    scratch = 1
    deallocate(scratch)
    call dr_hook('WORK', 1, handle)
  end subroutine

  subroutine leak(count)
    integer, intent(in) :: count
    real(jphook) :: handle
    volatile :: kept
    call dr_hook('LEAK', 0, handle)
    allocate(kept(count))
    call dr_hook('LEAK', 1, handle)
  end subroutine
end program

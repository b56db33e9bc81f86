! Hooked as weather codes were before JPHOOK: the handle has the working precision.
module physics
  use parkind1, only: jpib, jpim, jprb
  use yomhook, only: lhook, dr_hook
  implicit none
  real(kind=jprb), allocatable :: field(:)
contains
  subroutine convect(kstep)
    integer(kind=jpim), intent(in) :: kstep
    real(kind=jprb) :: zhook(2)
    integer(kind=jpib) :: start, now, rate
    zhook(2) = 7
    if (lhook) call dr_hook('CONVECT', 0, zhook(1))
    if (zhook(2) /= 7) error stop 'the hook wrote beyond its handle'
    if (kstep > 1) then
      if (lhook) call dr_hook('CONVECT', 1, zhook(1))
      return
    end if
    call system_clock(start, rate)
    now = start
    do while (now - start < rate/10)
      call system_clock(now)
    end do
    if (lhook) call dr_hook('CONVECT', 1, zhook(1))
    print '(a, f9.6)', 'CONVECT ', real(now - start)/real(rate)
  end subroutine convect

  subroutine setup()
    real(kind=jprb) :: zhook_handle
    integer(kind=jpim), pointer, volatile :: nowhere => null()
    if (lhook) call dr_hook('SETUP', 0, zhook_handle)
    if (command_argument_count() > 0) nowhere = 1
    allocate (field(32*2**20/(storage_size(field)/8)), source=1.0_jprb)
    if (lhook) call dr_hook('SETUP', 1, zhook_handle)
  end subroutine setup
end module physics

program model
  use physics
  implicit none
  real(kind=jprb) :: zhook_handle
  integer(kind=jpim) :: step
  if (lhook) call dr_hook('MODEL', 0, zhook_handle)
  do step = 1, 1000
    call convect(step)
  end do
  call setup()
  print '(a, i2)', 'BYTES', storage_size(zhook_handle)/8
  stop ! with MODEL still open
end program model

! A routine whose work arrays are allocated and freed at every call.
module radiation
  implicit none
contains
  subroutine fluxes(n, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: total
    real(8), allocatable, volatile :: up(:), down(:), net(:)
    allocate(up(n), down(n), net(n))
    up(::512) = total
    down(::512) = 1
    net(::512) = 2
    total = up(1) + down(1) + net(1)
  end subroutine
end module

program churn
  use radiation
  implicit none
  real(8) :: total = 0
  integer :: step
  do step = 1, 300
    call fluxes(100000, total)
  end do
  if (total /= 900) error stop
end program

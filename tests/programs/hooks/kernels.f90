! For -finstrument-functions.
module kernels
  implicit none
contains
  subroutine bump(total)
    integer, volatile :: total
    total = total + 1
  end subroutine

  subroutine sweep(total)
    integer, volatile :: total
    integer :: i
    do i = 1, 100000
      call bump(total)
    end do
  end subroutine
end module

program sweeps
  use kernels
  implicit none
  integer, volatile :: total = 0
  call sweep(total)
  call sweep(total)
end program

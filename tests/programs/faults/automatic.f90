! An automatic array, which gfortran allocates and frees at every call.
subroutine smooth(n, total)
  integer, intent(in) :: n
  real(8), intent(inout) :: total
  real(8), volatile :: work(n)
  work(::512) = total
  total = work(1) + 1
end subroutine

program automatic
  real(8) :: total = 0
  integer :: step
  do step = 1, 8
    call smooth(5000000, total)
  end do
  if (total /= 8) error stop
end program

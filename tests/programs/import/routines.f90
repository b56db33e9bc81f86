module physics
contains
  subroutine step(x)
    real :: x
    x = x + 1
  end subroutine
end module

subroutine outside(x)
  use physics
  real :: x
  call step(x)
  call step(x)
end subroutine

program routines
  real :: x = 0
  call outside(x)
  print *, x
end program

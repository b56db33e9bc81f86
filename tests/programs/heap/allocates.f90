! Holds 8,000,000 bytes for a while, and leaks 3,200,000 in small arrays.
module store
  implicit none
  real(8), allocatable :: field(:)
  real(8), pointer :: piece(:)
contains
  subroutine hold()
    allocate(field(1000000))
    field = 1
  end subroutine

  subroutine leak()
    integer :: i
    do i = 1, 20000
      allocate(piece(20))
      piece = i
    end do
  end subroutine
end module

program allocates
  use store
  implicit none
  call leak()
  call hold()
  print *, sum(field) + piece(1)
  deallocate(field)
end program

! Regions with constant names, with names built in one padded buffer, and in recursion.
program regions
  use hookline
  implicit none
  character(len=40) :: name
  integer :: i

  call hookline_begin('all')
  do i = 0, 29
    write (name, '(a, i0)') 'level ', mod(i, 3)
    call hookline_begin(name)
    call hookline_end(trim(name))
  end do
  call descend(7)
  call hookline_end('all')
contains
  recursive subroutine descend(levels)
    integer, intent(in) :: levels
    call hookline_begin('descend')
    if (levels > 1) call descend(levels - 1)
    call hookline_end('descend')
  end subroutine descend
end program regions

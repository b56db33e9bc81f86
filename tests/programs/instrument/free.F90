! Each way into and out of a procedure in free form. test_instrument.py has the counts.
module shapes
  implicit none
  integer :: total = 0, table(3) = 0
  type :: box
    integer :: end = 0
  contains
    procedure :: grow
  end type box
  interface
    module subroutine separate(n)
      integer, intent(in) :: n
    end subroutine separate
    pure module subroutine separate_pure(n)
      integer, intent(inout) :: n
    end subroutine separate_pure
  end interface
contains
  subroutine grow(self)
    class(box), intent(inout) :: self
    select type (self)
    type is (box)
      if (self%end > 0) return ! once is enough; really
    class default
      return
    end select
    self%end = 1
  end subroutine grow

  subroutine semicolons(n); integer :: n; if (n == 1) return; total = total + n; end subroutine

  recursive integer function continued(n) &
      result(r)
    integer :: n, twice, k
    twice(k) = 2*k
    r = twice(n)
    if (n > 1 .and. 'it''s ! no &
        &return' /= ';') &
      ! between the lines
      & return
    if (n == 0) goto 10
    r = r + continued(n - 1)
    goto 20
10  return
20 end function continued

  subroutine keywords(i)
    integer :: i, return, if(2), end, contains
    table(i) = 5
    return = 1; end = 2; contains = 3
    if(i) = return + end + contains
    if (i > 0) return = 4
    user: block
      integer :: local
      local = if(i) + return
      call inner(local)
      if (i == 1) return
    end block user
  contains
    subroutine inner(n)
      integer :: n
      total = total + n
    end subroutine inner
  end subroutine keywords

#ifdef WIDE
  subroutine headers(n, unused)
#else
  subroutine headers(n)
#endif
    !$ use omp_lib
#ifdef WIDE
    integer, optional :: unused
#endif
    integer :: n
#ifdef WIDE
    total = total + 100
#endif
    total = total + n
  end subroutine headers

  subroutine threaded()
    integer :: i
    !$omp parallel do &
    !$omp reduction(+:total)
    do i = 1, 4
      total = total + i
    end do
    !$omp end parallel do
  end subroutine threaded

  elemental integer function square(n)
    integer, intent(in) :: n
    square = n*n
  end function square

  impure elemental subroutine a_name_so_long_that_its_hook_must_be_continued_on_another_line(n)
    integer, intent(in) :: n
    total = total + n
  end subroutine

  subroutine offloaded()
    !$omp declare target
    call called_on_device()
  end subroutine offloaded

  subroutine called_on_device()
  end subroutine called_on_device
end module shapes

submodule (shapes) parts
contains
  module procedure separate
    total = total + n
  end procedure separate
  module procedure separate_pure
    n = n + 1
  end procedure separate_pure
end submodule parts

program free
  use shapes
  type(box) :: b
  do i = 1, 2
    call b%grow()
    call semicolons(i)
    call keywords(i)
    call headers(i)
    call separate(continued(i))
  end do
  call threaded()
  call a_name_so_long_that_its_hook_must_be_continued_on_another_line([1, 2, 3])
  print *, total, square(b%end), table
end program free

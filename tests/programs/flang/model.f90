! Works in each kind of procedure, holds and leaks memory, and writes a file.
! With an argument it ends at once, in the subroutine of that name.
module physics
  use hookline
  implicit none
  real(8), volatile :: sink = 0
  real(8), allocatable :: field(:), doubled(:)
  real(8), pointer :: piece(:)
  interface
    module subroutine separate()
    end subroutine
  end interface
contains
  subroutine spin()
    real :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now - start < 0.05)
      do i = 1, 200000; sink = sink + i; end do ! the hot line
      call cpu_time(now)
    end do
  end subroutine

  subroutine host()
    call inner()
    sink = 1
  contains
    subroutine inner()
      call spin()
      sink = 2
    end subroutine
  end subroutine

  subroutine hold()
    allocate (field(1000000))
    field = 1
  end subroutine

  subroutine assign()
    doubled = cshift(field(:500000), 1)
  end subroutine

  subroutine leak()
    integer :: i
    do i = 1, 100
      allocate (piece(1000))
    end do
  end subroutine

  subroutine save()
    open (10, file='saved.txt')
    write (10, *) field(:5000)
    close (10)
    open (11, file='saved.bin', access='stream')
    write (11) field(:50000)
    close (11)
  end subroutine

  subroutine gives_up()
    error stop 4 ! HERE
  end subroutine

  subroutine gives_reason()
    if (sink == 0) ERRORSTOP 'diverged' ! HERE
  end subroutine

  subroutine stops()
    stop 7 ! HERE, and no error stop
  end subroutine

  subroutine missing_file()
    open (10, file='missing.nml', status='old') ! HERE
  end subroutine

  subroutine bad_number(text)
    character(*) :: text
    read (text, *) sink ! HERE
  end subroutine

  subroutine frees_nothing()
    deallocate (piece) ! HERE
  end subroutine

  subroutine asks()
    call hookline_traceback() ! HERE
    sink = 3
  end subroutine
end module

submodule (physics) details
contains
  module subroutine separate()
    call spin()
    sink = 4
  end subroutine
end submodule

subroutine legacy()
  use physics
  call spin()
  sink = 5
end subroutine

program model
  use physics
  implicit none
  character(20) :: way
  integer :: i
  call get_command_argument(1, way)
  if (way == 'gives_up') call gives_up()
  if (way == 'gives_reason') call gives_reason()
  if (way == 'stops') call stops()
  if (way == 'missing_file') call missing_file()
  if (way == 'bad_number') call bad_number(way)
  if (way == 'frees_nothing') call frees_nothing()
  if (way == 'asks') call asks()
  if (way /= '') stop
  call hookline_begin('work')
  call host()
  call separate()
  call legacy()
  call own()
  call hookline_end('work')
  do i = 1, 6
    write (way, '(a, i0)') 'level ', mod(i, 2)
    call hookline_begin(way)
    call hookline_end(trim(way))
  end do
  call leak()
  call hold()
  call assign()
  call save()
  deallocate (field, doubled)
contains
  subroutine own()
    call spin()
    sink = 6
  end subroutine
end program

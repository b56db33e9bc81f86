! Three module procedures share the CPU time about 5 : 3 : 2, and print what each took.
module phases
  implicit none
  real(8) :: field(2000) = 1
contains
  subroutine large()
    integer :: pass
    do pass = 1, 200
      field = sqrt(field + 1)
    end do
  end subroutine large

  subroutine medium()
    integer :: pass
    do pass = 1, 200
      field = 1 / (field + 2)
    end do
  end subroutine medium

  subroutine small()
    integer :: pass
    do pass = 1, 200
      field = sqrt(field + 3)
    end do
  end subroutine small

  subroutine repeat_for(seconds, phase, name)
    real, intent(in) :: seconds
    character(len=*), intent(in) :: name
    interface
      subroutine phase()
      end subroutine phase
    end interface
    real :: start, now
    call cpu_time(start)
    now = start
    do while (now - start < seconds)
      call phase()
      call cpu_time(now)
    end do
    print '(a, f10.6)', name, now - start
  end subroutine repeat_for
end module phases

program split
  use phases
  implicit none
  call repeat_for(0.4, large, 'phases::large')
  call repeat_for(0.24, medium, 'phases::medium')
  call repeat_for(0.16, small, 'phases::small')
end program split

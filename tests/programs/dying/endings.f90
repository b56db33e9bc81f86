! Ways to end in Fortran. The first argument names the subroutine.
program endings
  use omp_lib
  implicit none
  character(32) :: way
  call get_command_argument(1, way)
  select case (way)
  case ("stops")
    call stops()
  case ("missing_file")
    call missing_file()
  case ("bad_number")
    call bad_number(way)
  case ("failed_allocate")
    call failed_allocate(2_8**56 + len_trim(way))
  case ("unallocated")
    call unallocated(len_trim(way))
  case ("main")
    call huge_array(2**27 + len_trim(way))
  case ("worker")
    !$omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) call huge_array(2**27 + len_trim(way))
    !$omp end parallel
  end select
  print *, "not reached"
end program

subroutine stops()
  stop 7 ! HERE
end subroutine

subroutine missing_file()
  open (10, file="missing.nml", status="old") ! HERE
end subroutine

subroutine bad_number(text)
  character(*) :: text
  integer :: number
  read (text, *) number ! HERE
  print *, number
end subroutine

subroutine failed_allocate(n)
  integer(8) :: n
  real, allocatable :: field(:)
  allocate (field(n)) ! HERE
  call random_number(field)
end subroutine

subroutine unallocated(n)
  integer :: n
  real, allocatable, volatile, save :: field(:)
  field(n) = 1 ! HERE
end subroutine

subroutine huge_array(n)
  integer :: n
  real(8) :: work(n)
  call random_number(work)
  print *, work(1)
end subroutine

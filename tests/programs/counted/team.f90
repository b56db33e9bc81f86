! Each rank calls step 1000 times from a parallel loop, and once a procedure that has an ENTRY.
subroutine step(total)
  integer :: total
  total = total + 1
end subroutine

subroutine both(total)
  integer :: total
  total = total + 1
  entry second(total)
  total = total + 1
end subroutine

subroutine sweep(total)
  integer :: total, i
  !$omp parallel do reduction(+:total) num_threads(2)
  do i = 1, 1000
    call step(total)
  end do
end subroutine

program team
  use mpi
  integer :: total = 0, error
  call mpi_init(error)
  call sweep(total)
  call both(total)
  call mpi_finalize(error)
end program

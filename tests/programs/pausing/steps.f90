! Pauses and resumes in each of a million steps.
program steps
  use hookline
  implicit none
  integer :: step
  do step = 1, 1000000
    call hookline_begin('step')
    call hookline_pause()
    call hookline_begin('output')
    call hookline_end('output')
    call hookline_resume()
    call hookline_end('step')
  end do
  print '(a)', 'done'
end program steps

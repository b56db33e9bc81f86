program print_timers
  use hookline
  implicit none
  call hookline_begin('step')
  print '(a)', 'said'
  call hookline_print_timers()
  print '(a)', 'said'
  call hookline_end('step')
end program print_timers

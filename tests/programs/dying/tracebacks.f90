! Asks for a traceback, or aborts with one.
program tracebacks
  implicit none
  character(32) :: way
  call get_command_argument(1, way)
  call hookline_begin("physics")
  if (way == "asks") call asks()
  if (way == "aborts") call aborts()
  call hookline_end("physics")
end program

subroutine asks()
  call hookline_traceback() ! HERE
  print "(a)", "done"
end subroutine

subroutine aborts()
  character(40) :: message = "negative depth"
  call hookline_abort(message) ! HERE
  print "(a)", "not reached"
end subroutine

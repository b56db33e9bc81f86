program in_fortran
  use hookline
  use yomhook
  implicit none
  real(jphook) :: handle

  call hookline_begin('in_fortran')
  if (lhook) call dr_hook('hooked', 0, handle)
  if (lhook) call dr_hook('hooked', 1, handle)
  call hookline_end('in_fortran')
end program in_fortran

! Built with fiat's own modules. With an argument, a worker thread calls fiat's abort.
program with_fiat
  use yomhook, only: lhook, dr_hook, jphook
  use omp_lib, only: omp_get_thread_num
  implicit none
  real(jphook) :: outer, inner
  if (lhook) call dr_hook('OUTER', 0, outer)
  !$omp parallel private(inner) num_threads(2)
  if (lhook) call dr_hook('INNER', 0, inner)
  if (omp_get_thread_num() == 1 .and. command_argument_count() > 0) call abor1('planted')
  if (lhook) call dr_hook('INNER', 1, inner)
  !$omp end parallel
  if (lhook) call dr_hook('OUTER', 1, outer)
end program with_fiat

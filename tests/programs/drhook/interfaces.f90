! Uses all that yomhook and dr_hook_watch_mod offer. The argument picks the part.
program interfaces
  use, intrinsic :: iso_fortran_env
  use yomhook
  use dr_hook_watch_mod
  implicit none
  character(len=20) :: part
  real(jphook) :: outer, key, keys(4)
  integer(int32), target, volatile :: numbers(6) = 0

  call get_command_argument(1, part)
  if (part == 'legacy') then
    call c_drhook_not_mpi()
    call c_drhook_set_mpi()
    call c_drhook_init_signals(1)
    key = 1/real(command_argument_count() - 1, jphook)
    print *, key
  end if
  call dr_hook_init()
  call dr_hook('OUTER', 0, outer)
  select case (part)
  case ('specifics')
    call specifics()
  case ('beneath')
    call beneath()
  case ('watches')
    call watches()
  case ('fatal_watch')
    call dr_hook_watch('NUMBERS', numbers)
    numbers(2) = 5
  case ('gaps')
    call dr_hook_watch('ODD', numbers(1:5:2), ldabort=.false.)
    call dr_hook_watch('BACKWARDS', numbers(6:4:-2), ldabort=.false.)
    numbers(2) = 2
    call dr_hook_check_watch('GAP')
    numbers(4:5) = [4, 5]
    call dr_hook_check_watch('ITEM')
  end select
  call dr_hook('OUTER', 1, outer)
  call dr_hook_end()
  print '(l1)', lhook

contains

  subroutine specifics()
    real(real32) :: short
    character(len=40) :: buffer
    integer :: turn, switch
    integer, save :: own = 0
    !$omp threadprivate(own)
    !$omp parallel
    own = 1
    !$omp end parallel
    do turn = 1, 3
      do switch = 0, 1
        call dr_hook('DEFAULT8', switch, key)
      end do
      do switch = 0, 1
        call dr_hook('DEFAULT4', switch, short)
      end do
      do switch = 0, 1
        call dr_hook('FILE', switch, key, 'dir/one.F90')
      end do
      call dr_hook('SIZE', 0, key)
      call dr_hook('SIZE', 1, key, 1000*turn)
      do switch = 0, 1
        call dr_hook('FILE_SIZE', switch, key, 'two.F90', 5)
      end do
      do switch = 0, 1
        call dr_hook('MULTI', switch, keys(1:3:2))
      end do
      do switch = 0, 1
        call dr_hook('MULTI_FILE', switch, keys, 'three.F90')
      end do
      do switch = 0, 1
        call dr_hook('MULTI_SIZE', switch, keys, 7)
      end do
      do switch = 0, 1
        call dr_hook('MULTI_FILE_SIZE', switch, keys, 'four.F90', 9)
      end do
      write (buffer, '(a, i0)') 'BUILT', min(turn, 2)
      do switch = 0, 1
        call dr_hook(buffer, switch, key)
      end do
      call dr_hook('ONLY_STARTS', 2, key)
    end do
    !$omp parallel
    if (own /= 1) error stop 'a thread lost its data'
    !$omp end parallel
    call dr_hook_calltree()
    call dr_hook_calltree(1)
  end subroutine specifics

  ! The layer under the modules, which old codes call themselves.
  subroutine beneath()
    character(len=8) :: text
    integer :: level
    integer, target, save :: raw(3) = 0
    call c_drhook_init('interfaces', 1)
    call c_drhook_getenv('DR_HOOK_OPT  ', text)
    print '(3a)', '[', text, ']'
    call c_drhook_watch(1, 'RAW', raw, 8, 0, key_i4, 2, 0)
    raw(2:3) = 6
    call c_drhook_check_watch('HERE', 0)
    call c_drhook_start('LOW', 1, key, 'low.F90', 0)
    call c_drhook_memcounter(1, 100_int64, 0_int64)
    level = 0
    call c_drhook_print(6, 1, 2, level)
    call c_drhook_print(6, 1, 2, level)
    call c_drhook_end('LOW', 1, key, 'low.F90', 3)
    call c_drhook_set_lhook(1)
    flush (output_unit)
    call c_drhook_raise(15)
  end subroutine beneath

  subroutine watches()
    character(len=3), target, volatile :: text = 'old'
    logical, target, volatile :: l = .false., ls(2) = .false.
    integer(int32), target, volatile :: i4 = 0, i4s(2) = 0, dropped = 0, hidden = 0
    integer(int64), target, volatile :: i8 = 0, i8s(2) = 0
    real(real32), target, volatile :: r4 = 0, r4s(2) = 0
    real(real64), target, volatile :: r8 = 0, r8s(2) = 0
    call dr_hook_watch('TEXT', text, .false.)
    call dr_hook_watch('L', l, .false.)
    call dr_hook_watch('LS', ls, .false.)
    call dr_hook_watch('I4', i4, .false.)
    call dr_hook_watch('I4S', i4s, .false.)
    call dr_hook_watch('I8', i8, .false.)
    call dr_hook_watch('I8S', i8s, .false.)
    call dr_hook_watch('R4', r4, .false.)
    call dr_hook_watch('R4S', r4s, .false.)
    call dr_hook_watch('R8', r8, .false.)
    call dr_hook_watch('R8S', r8s, .false.)
    call dr_hook_watch('HIDDEN', hidden, .false., ldprint=.false.)
    call dr_hook_watch('DROPPED', dropped)
    call dr_hook_watch('DROPPED', dropped, ldactive=.false.)
    call dr_hook_check_watch('BEFORE')
    text = 'new'
    l = .true.; i4 = 1; i8 = 2; r4 = 0.5; r8 = 1.5; dropped = 1; hidden = 1
    ls(2) = .true.; i4s(2) = 3; i8s(2) = 4; r4s(2) = 2.5; r8s(2) = 3.5
    call dr_hook_check_watch('AFTER')
  end subroutine watches
end program interfaces

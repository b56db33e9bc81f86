! Dr.Hook's module, served by Hookline. Link with -lhookline.
!
! For gfortran, the library has these procedures itself and only yomhook.mod is needed. With another
! compiler, build this file along with your sources.
module yomhook
  use, intrinsic :: iso_fortran_env, only: int32, real32
  implicit none
  private
  public :: lhook, jphook, dr_hook, dr_hook_init, dr_hook_end, dr_hook_calltree

  integer, parameter :: jphook = selected_real_kind(13, 300)

  ! True until the first call finds that the hooks are off.
  logical, save :: lhook = .true.

  interface dr_hook
    module procedure dr_hook_default8, dr_hook_default4, dr_hook_file, dr_hook_size, &
      dr_hook_file_size, dr_hook_multi_default, dr_hook_multi_file, dr_hook_multi_size, &
      dr_hook_multi_file_size
  end interface dr_hook

  interface
    subroutine dr_hook_init()
    end subroutine dr_hook_init

    subroutine dr_hook_end()
    end subroutine dr_hook_end
  end interface

contains

  subroutine dr_hook_default8(cdname, kswitch, pkey)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in) :: kswitch
    real(jphook), intent(inout) :: pkey
    call dr_hook_util(lhook, cdname, kswitch, pkey, '', 0_int32)
  end subroutine dr_hook_default8

  subroutine dr_hook_default4(cdname, kswitch, pkey)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in) :: kswitch
    real(real32), intent(inout) :: pkey
    call hookline_dr_hook_single(lhook, cdname, kswitch, pkey)
  end subroutine dr_hook_default4

  subroutine dr_hook_file(cdname, kswitch, pkey, cdfile)
    character(len=*), intent(in) :: cdname, cdfile
    integer(int32), intent(in) :: kswitch
    real(jphook), intent(inout) :: pkey
    call dr_hook_util(lhook, cdname, kswitch, pkey, cdfile, 0_int32)
  end subroutine dr_hook_file

  subroutine dr_hook_size(cdname, kswitch, pkey, ksizeinfo)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in) :: kswitch, ksizeinfo
    real(jphook), intent(inout) :: pkey
    call dr_hook_util(lhook, cdname, kswitch, pkey, '', ksizeinfo)
  end subroutine dr_hook_size

  subroutine dr_hook_file_size(cdname, kswitch, pkey, cdfile, ksizeinfo)
    character(len=*), intent(in) :: cdname, cdfile
    integer(int32), intent(in) :: kswitch, ksizeinfo
    real(jphook), intent(inout) :: pkey
    call dr_hook_util(lhook, cdname, kswitch, pkey, cdfile, ksizeinfo)
  end subroutine dr_hook_file_size

  subroutine dr_hook_multi_default(cdname, kswitch, pkey)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in) :: kswitch
    real(jphook), intent(inout) :: pkey(:)
    call dr_hook_util_multi(lhook, cdname, kswitch, pkey, int(size(pkey), int32), '', 0_int32)
  end subroutine dr_hook_multi_default

  subroutine dr_hook_multi_file(cdname, kswitch, pkey, cdfile)
    character(len=*), intent(in) :: cdname, cdfile
    integer(int32), intent(in) :: kswitch
    real(jphook), intent(inout) :: pkey(:)
    call dr_hook_util_multi(lhook, cdname, kswitch, pkey, int(size(pkey), int32), cdfile, 0_int32)
  end subroutine dr_hook_multi_file

  subroutine dr_hook_multi_size(cdname, kswitch, pkey, ksizeinfo)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in) :: kswitch, ksizeinfo
    real(jphook), intent(inout) :: pkey(:)
    call dr_hook_util_multi(lhook, cdname, kswitch, pkey, int(size(pkey), int32), '', ksizeinfo)
  end subroutine dr_hook_multi_size

  subroutine dr_hook_multi_file_size(cdname, kswitch, pkey, cdfile, ksizeinfo)
    character(len=*), intent(in) :: cdname, cdfile
    integer(int32), intent(in) :: kswitch, ksizeinfo
    real(jphook), intent(inout) :: pkey(:)
    call dr_hook_util_multi(lhook, cdname, kswitch, pkey, int(size(pkey), int32), cdfile, ksizeinfo)
  end subroutine dr_hook_multi_file_size

  subroutine dr_hook_calltree(ktid)
    integer(int32), intent(in), optional :: ktid
    integer(int32) :: thread, level
    thread = 0
    if (present(ktid)) thread = ktid
    level = 99
    call c_drhook_print(0_int32, thread, 2_int32, level)
  end subroutine dr_hook_calltree

end module yomhook

! Dr.Hook's watch points, served by Hookline. It is built and linked as yomhook.f90 is.
module dr_hook_watch_mod
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_loc, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  implicit none
  private
  public :: dr_hook_watch, dr_hook_check_watch

  integer, parameter, public :: keynone = 0, keylog = 1, keychar = 2, key_i4 = 4, key_i8 = 8, &
    key_r4 = 16, key_r8 = 32

  interface dr_hook_watch
    module procedure dr_hook_watch_character
    module procedure dr_hook_watch_logical_scalar, dr_hook_watch_logical_vec
    module procedure dr_hook_watch_i4_scalar, dr_hook_watch_i4_vec
    module procedure dr_hook_watch_i8_scalar, dr_hook_watch_i8_vec
    module procedure dr_hook_watch_r4_scalar, dr_hook_watch_r4_vec
    module procedure dr_hook_watch_r8_scalar, dr_hook_watch_r8_vec
  end interface dr_hook_watch

  interface
    subroutine c_watch(name, name_length, first, last, count, key, options) &
        bind(c, name='hookline_dr_hook_watch')
      import :: c_char, c_int, c_ptr
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: name_length, count, key
      type(c_ptr), value :: first, last
      integer(c_int), intent(in) :: options(4)
    end subroutine c_watch
  end interface

contains

  integer(c_int) function flag(option, absent)
    logical, intent(in), optional :: option
    logical, intent(in) :: absent
    flag = merge(1, 0, absent)
    if (present(option)) flag = merge(1, 0, option)
  end function flag

  ! Flang warns of c_loc on a default logical.
  type(c_ptr) function address(item)
    type(*), intent(in), target :: item
    address = c_loc(item)
  end function address

  subroutine watch(cdname, first, last, key, count, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    type(c_ptr), intent(in) :: first, last
    integer, intent(in) :: key, count
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call c_watch(cdname, len(cdname), first, last, count, key, [flag(ldabort, .true.), &
      flag(ldactive, .true.), flag(ldprint, .true.), flag(ldtrbk, .false.)])
  end subroutine watch

  subroutine dr_hook_check_watch(cdwhere, ldabort)
    character(len=*), intent(in) :: cdwhere
    logical, intent(in), optional :: ldabort
    call c_drhook_check_watch(cdwhere, flag(ldabort, .false.))
  end subroutine dr_hook_check_watch

  subroutine dr_hook_watch_character(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    character(len=*), intent(in), target :: ptr
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call watch(cdname, c_loc(ptr), c_loc(ptr), keychar, len(ptr), &
      ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_character

  subroutine dr_hook_watch_logical_scalar(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    logical, intent(in), target :: ptr
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call watch(cdname, address(ptr), address(ptr), keylog, 1, ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_logical_scalar

  subroutine dr_hook_watch_logical_vec(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    logical, intent(in), target :: ptr(:)
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    if (size(ptr) > 0) call watch(cdname, address(ptr(1)), address(ptr(size(ptr))), keylog, &
      size(ptr), ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_logical_vec

  subroutine dr_hook_watch_i4_scalar(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in), target :: ptr
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call watch(cdname, c_loc(ptr), c_loc(ptr), key_i4, 1, ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_i4_scalar

  subroutine dr_hook_watch_i4_vec(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    integer(int32), intent(in), target :: ptr(:)
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    if (size(ptr) > 0) call watch(cdname, c_loc(ptr(1)), c_loc(ptr(size(ptr))), key_i4, size(ptr), &
      ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_i4_vec

  subroutine dr_hook_watch_i8_scalar(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    integer(int64), intent(in), target :: ptr
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call watch(cdname, c_loc(ptr), c_loc(ptr), key_i8, 1, ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_i8_scalar

  subroutine dr_hook_watch_i8_vec(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    integer(int64), intent(in), target :: ptr(:)
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    if (size(ptr) > 0) call watch(cdname, c_loc(ptr(1)), c_loc(ptr(size(ptr))), key_i8, size(ptr), &
      ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_i8_vec

  subroutine dr_hook_watch_r4_scalar(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    real(real32), intent(in), target :: ptr
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call watch(cdname, c_loc(ptr), c_loc(ptr), key_r4, 1, ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_r4_scalar

  subroutine dr_hook_watch_r4_vec(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    real(real32), intent(in), target :: ptr(:)
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    if (size(ptr) > 0) call watch(cdname, c_loc(ptr(1)), c_loc(ptr(size(ptr))), key_r4, size(ptr), &
      ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_r4_vec

  subroutine dr_hook_watch_r8_scalar(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    real(real64), intent(in), target :: ptr
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    call watch(cdname, c_loc(ptr), c_loc(ptr), key_r8, 1, ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_r8_scalar

  subroutine dr_hook_watch_r8_vec(cdname, ptr, ldabort, ldactive, ldprint, ldtrbk)
    character(len=*), intent(in) :: cdname
    real(real64), intent(in), target :: ptr(:)
    logical, intent(in), optional :: ldabort, ldactive, ldprint, ldtrbk
    if (size(ptr) > 0) call watch(cdname, c_loc(ptr(1)), c_loc(ptr(size(ptr))), key_r8, size(ptr), &
      ldabort, ldactive, ldprint, ldtrbk)
  end subroutine dr_hook_watch_r8_vec

end module dr_hook_watch_mod

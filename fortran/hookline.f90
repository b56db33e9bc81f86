! Hookline's calls for Fortran. Link with -lhookline.
!
! The module holds only interfaces. For another compiler, compile this file with it to get its
! hookline.mod; the library stays the same.
module hookline
  implicit none
  private
  public :: hookline_begin, hookline_end

  interface
    ! Opens a region on this thread. Its name is copied, without blanks at either end.
    subroutine hookline_begin(name)
      character(len=*), intent(in) :: name
    end subroutine hookline_begin

    ! Closes the innermost open region of that name, and any that were left open inside it.
    subroutine hookline_end(name)
      character(len=*), intent(in) :: name
    end subroutine hookline_end
  end interface
end module hookline

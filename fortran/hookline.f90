! Hookline's calls for Fortran. Link with -lhookline.
!
! The module holds only interfaces. For another compiler, compile this file with it to get its
! hookline.mod; the library stays the same.
module hookline
  implicit none
  private
  public :: hookline_begin, hookline_end, hookline_print_timers, hookline_traceback, hookline_abort
  public :: hookline_pause, hookline_resume

  interface
    ! Opens a region on this thread. Its name is copied, without blanks at either end.
    subroutine hookline_begin(name)
      character(len=*), intent(in) :: name
    end subroutine hookline_begin

    ! Closes the innermost open region of that name, and any that were left open inside it.
    subroutine hookline_end(name)
      character(len=*), intent(in) :: name
    end subroutine hookline_end

    ! Leaves what the whole process does from now on out of its report. Pauses do not nest.
    subroutine hookline_pause()
    end subroutine hookline_pause

    subroutine hookline_resume()
    end subroutine hookline_resume

    ! Collective: one thread of every rank calls it, and rank 0 prints each region's statistics
    ! over the ranks on standard output. Only rank 0 waits, for at most HOOKLINE_SUMMARY_WAIT.
    subroutine hookline_print_timers()
    end subroutine hookline_print_timers

    ! Prints this thread's stack and open regions on standard error, and returns.
    subroutine hookline_traceback()
    end subroutine hookline_traceback

    ! Prints the message and a traceback, and aborts the process.
    subroutine hookline_abort(message)
      character(len=*), intent(in) :: message
    end subroutine hookline_abort
  end interface
end module hookline

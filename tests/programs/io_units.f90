module units
  implicit none
contains
  subroutine save_all()
    real(8) :: field(3000)
    integer :: i
    field = 1
    open (10, file='formatted')
    open (11, file='unformatted', form='unformatted')
    open (12, file='stream', access='stream')
    open (13, file='direct', access='direct', recl=24000)
    do i = 1, 20
      write (10, *) field
      write (11) field
      write (12) field
      write (13, rec=i) field
    end do
    close (10)
    close (11)
    close (12)
    close (13)
  end subroutine

  subroutine load()
    real(8) :: field(60000)
    open (12, file='stream', access='stream')
    read (12) field
    close (12)
  end subroutine
end module

program io_units
  use units
  call save_all()
  call load()
  open (14, file='unclosed')
  write (14, *) 'left open'
end program

! Optimised libgfortran leaves its entry points by tail calls.
module output
contains
  subroutine save
    real(8) :: field(100) = 1
    open(10, file='saved.txt')
    write(10, *) 1
    close(10)
    open(11, file='saved.bin', form='unformatted', access='stream')
    do i = 1, 1000
      write(11) field
    end do
    close(11)
  end subroutine
end module

use output
call save
end

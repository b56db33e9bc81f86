! Stack markers in the style of the Open FUSION Toolkit; see docs/oft.md.
!   gfortran -O2 -g -DOFT_STACK -I PREFIX/include oft_stack.F90 -L PREFIX/lib -lhookline
!   ./a.out [print | abort | fault]
#include "hookline_oft.h"
MODULE multigrid
IMPLICIT NONE
PRIVATE
PUBLIC :: solve
CHARACTER(LEN=8), PUBLIC :: mishap = ''
REAL(8), POINTER, VOLATILE :: never_set => NULL()
CONTAINS

SUBROUTINE solve(u)
REAL(8), INTENT(inout) :: u(:)
DEBUG_STACK_PUSH
CALL v_cycle(u, 3)
DEBUG_STACK_POP
END SUBROUTINE solve

RECURSIVE SUBROUTINE v_cycle(u, level)
REAL(8), INTENT(inout) :: u(:)
INTEGER, INTENT(in) :: level
DEBUG_STACK_PUSH
IF (level == 1) THEN
  CALL coarse_solve(u)
  DEBUG_STACK_POP
  RETURN
END IF
u = u/2
CALL v_cycle(u(::2), level - 1)
DEBUG_STACK_POP
END SUBROUTINE v_cycle

! The compiler inlines this one. It keeps its name all the same.
SUBROUTINE coarse_solve(u)
REAL(8), INTENT(inout) :: u(:)
DEBUG_STACK_PUSH
IF (mishap == 'print') THEN
  DEBUG_STACK_PRINT
END IF
IF (mishap == 'abort') STOP 99
IF (mishap == 'fault') u(1) = never_set
u = u + 1
DEBUG_STACK_POP
END SUBROUTINE coarse_solve
END MODULE multigrid

PROGRAM oft_stack
USE multigrid
IMPLICIT NONE
REAL(8) :: u(16) = 1
CALL GET_COMMAND_ARGUMENT(1, mishap)
CALL solve(u)
PRINT '(A,F6.2)', 'sum', SUM(u)
END PROGRAM oft_stack

! Marked routines that measure their own wall time.
#include "hookline_oft.h"
MODULE physics
IMPLICIT NONE
CONTAINS

SUBROUTINE pass(seconds, spent)
REAL(8), INTENT(in) :: seconds
REAL(8), INTENT(inout) :: spent
INTEGER(8) :: start, now, rate
CALL SYSTEM_CLOCK(start, rate)
DO
  CALL SYSTEM_CLOCK(now)
  IF (now - start >= seconds*rate) EXIT
END DO
spent = spent + REAL(now - start, 8)/rate
END SUBROUTINE pass

SUBROUTINE flux(seconds, spent)
REAL(8), INTENT(in) :: seconds
REAL(8), INTENT(inout) :: spent
DEBUG_STACK_PUSH
CALL pass(seconds, spent)
DEBUG_STACK_POP
END SUBROUTINE flux

SUBROUTINE tiny(show)
LOGICAL, INTENT(in) :: show
                                                                DEBUG_STACK_PUSH
IF (show) DEBUG_STACK_PRINT
IF (show) DEBUG_STACK_POP
IF (.NOT. show) DEBUG_STACK_POP
END SUBROUTINE tiny
END MODULE physics

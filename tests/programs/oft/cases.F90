! Awkward uses of the markers, chosen by the first argument. Link with library.F90.
#include "hookline_oft.h"
MODULE cases
USE physics
IMPLICIT NONE
PRIVATE
PUBLIC :: descend, choose
CONTAINS

! Two sites of one routine, as inlining also makes them.
RECURSIVE SUBROUTINE descend(levels, show)
INTEGER, INTENT(in) :: levels
LOGICAL, INTENT(in) :: show
REAL(8) :: spent
spent = 0
IF (MOD(levels, 2) == 0) DEBUG_STACK_PUSH
CALL pass(0d0, spent)
IF (MOD(levels, 2) /= 0) DEBUG_STACK_PUSH
IF (levels > 1) CALL descend(levels - 1, show)
IF (levels == 1 .AND. show) DEBUG_STACK_PRINT
IF (levels == 1) CALL pass(0.02d0, spent)
DEBUG_STACK_POP
END SUBROUTINE descend

! The compiler may give these twins one call instruction.
SUBROUTINE left
DEBUG_STACK_PUSH ! left
DEBUG_STACK_PRINT
DEBUG_STACK_POP
END SUBROUTINE left

SUBROUTINE right
DEBUG_STACK_PUSH ! right
DEBUG_STACK_PRINT
DEBUG_STACK_POP
END SUBROUTINE right

SUBROUTINE choose(first)
LOGICAL, INTENT(in) :: first
IF (first) THEN
  CALL left
ELSE
  CALL right
END IF
END SUBROUTINE choose
END MODULE cases

PROGRAM driver
USE cases
USE physics
USE omp_lib
IMPLICIT NONE
CHARACTER(LEN=16) :: way
INTEGER :: i
CALL GET_COMMAND_ARGUMENT(1, way)
DEBUG_STACK_POP
DEBUG_STACK_PUSH
SELECT CASE (way)
CASE ('library')
  CALL tiny(.TRUE.)
CASE ('empty')
  DEBUG_STACK_POP
  DEBUG_STACK_POP
  CALL tiny(.TRUE.)
CASE ('threads')
  !$omp parallel num_threads(2)
  CALL tiny(omp_get_thread_num() == 1)
  !$omp barrier
  CALL tiny(omp_get_thread_num() == 0)
  !$omp end parallel
CASE ('deep')
  CALL descend(120, .TRUE.)
CASE ('recursion')
  CALL descend(4, .FALSE.)
CASE ('twins')
  DO i = 1, 1 + COMMAND_ARGUMENT_COUNT()
    CALL choose(i == 1)
  END DO
CASE ('early')
  PRINT '(A)', 'before'
  DEBUG_PROFILE_PRINT
  PRINT '(A)', 'after'
END SELECT
DEBUG_STACK_POP
END PROGRAM driver

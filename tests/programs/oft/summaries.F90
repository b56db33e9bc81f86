! Two summaries, "inside" a marker or "outside" any. With "late", its recording starts 1 s late.
#include "hookline_oft.h"
PROGRAM summaries
IMPLICIT NONE
CHARACTER(LEN=16) :: place, late
INTEGER :: i
CALL GET_COMMAND_ARGUMENT(1, place)
CALL GET_COMMAND_ARGUMENT(2, late)
IF (late == 'late') CALL SLEEP(1)
DO i = 1, 2
  DEBUG_STACK_PUSH
  IF (place == 'inside') DEBUG_PROFILE_PRINT
  DEBUG_STACK_POP
  IF (place == 'outside') DEBUG_PROFILE_PRINT
END DO
END PROGRAM summaries

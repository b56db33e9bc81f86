C     Each way into and out of a procedure in fixed form.
      PROGRAM FIXED
      COMMON /SUMS/ N
      N = 0
      DO 20 I = 1, 3
         CALL LOOP(I)
         CALL ALTERN(I, *10, *20)
         N = N + 1000
   10    CALL FIRST(I)
   20 CONTINUE
      CALL MIDWAY(5)
      CALL CHOOSE(1, *30)
   30 PRINT *, N, SPACED(2.0)
      END
      SUBROUTINE LOOP(K)
      COMMON /SUMS/ N
      DO 10 I = 1, 2
         N = N + I
   10 IF (I .EQ. K) RETURN                                              LOOP0050
      N = N + 10
      END
      SUBROUTINE ALTERN(K, *, *)
      IF (K .EQ. 1) RETURN 1;                                           ALT00020
      IF (K - 2) 10, 10, 20
   10 RETURN 2
   20 END
      SUBROUTINE FIRST(K)
      COMMON /SUMS/ N
      N = N + K
      ENTRY MIDWAY(K)
      N = N + 2*K
      IF (K .GT. 2)
C     between the lines
     $   RETURN
      N = N + 1
      END
      SUBROUTINE CHOOSE(K, *)
      RETURN MIN(K, 1)
      END
      REAL FUNC TION SPA CED(X)
      REAL FUNCTIONS(2)
      REAL*8 H
      INTEGER TEXT
      DATA TEXT /4H'(;!/
      HALF(Y) = Y/2
      DO 10 I = 1.5
	H = HALF(X)
	FUNCTIONS(1) =
	1 H
   10 FORMAT (1X, 6HRETURN, 2H'))
      SPACED = FUNCTIONS(1)
      IF (X .GT. 0) R E T U R N
      E N D

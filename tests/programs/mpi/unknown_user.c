#include <stdio.h>

#include "unknown.h"

int main(int argc, char **argv)
{
    static char output[BUFSIZ];
    char incoming[] = "in";
    int rank;
    /* One write for all lines, so that the launcher does not mix those of two ranks. */
    setvbuf(stdout, output, _IOFBF, sizeof output);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(1, &rank);
    for (int round = 0; round < 2; round++)
        printf("returned %d\n",
               MPI_Sendrecv("out", 2, 3L << 40, 4, 5, incoming, 6, 7, 8, 9, 10L << 40, NULL));
    return MPI_Finalize();
}

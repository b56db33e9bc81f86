/* Rank 1 works three times as long as any other, which then waits for it. The argument is the
 * others' time in seconds. Prints "RANK SECONDS". */
#include <mpi.h>
#include <stdlib.h>

#include "spin.h"

#ifdef REGIONS
#include <hookline.h>
#endif

APART static void uneven(int rank, double seconds)
{
    printf("%d %f\n", rank, spin(rank == 1 ? 3 * seconds : seconds));
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    uneven(rank, count > 1 ? strtod(words[1], NULL) : 0.03);
#ifdef REGIONS
    for (int i = 0; i <= rank; i++) {
        HOOKLINE_SCOPE("exchange");
    }
#endif
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}

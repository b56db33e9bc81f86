/* A little of all that a profile holds, and more of it on each later rank. */
#include <hookline.h>
#include <mpi.h>
#include <stdlib.h>

#include "../measured/spin.h"

static void *volatile kept;

APART static double descend(int depth, double seconds)
{
    return (depth ? descend(depth - 1, seconds) : 0) + spin(seconds);
}

APART static void save(void)
{
    FILE *file = fopen("saved.txt", "w");
    fprintf(file, "%f\n", descend(0, 0.01));
    fclose(file);
}

int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 3; step++) {
        hookline_begin("step");
        kept = malloc(1000000 * (size_t)(rank + 1));
        descend(3, 0.002 + 0.008 * rank);
#pragma omp parallel num_threads(2)
        {
            hookline_begin("team");
            spin(0.002);
            hookline_end("team");
        }
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        hookline_end("step");
    }
    if (rank) {
        hookline_begin("save");
        save();
        hookline_end("save");
    }
    MPI_Finalize();
    return 0;
}

/* Rank N leaks N + 1 megabytes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    printf("%p\n", malloc(1000000 * ((size_t)rank + 1)));
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

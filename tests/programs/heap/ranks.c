/* Rank 0 leaks 2 MB in small blocks, and rank 1 twice that. */
#include <mpi.h>
#include <stdlib.h>

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 20000 * (rank + 1); i++) {
        void *volatile block = malloc(100);
        (void)block;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

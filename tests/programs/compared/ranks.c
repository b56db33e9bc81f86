/* The ranks share 0.3 s of work. Rank 0 then sleeps for as many seconds as the argument says. */
#include <mpi.h>
#include <stdlib.h>

#include "routines.h"

WORKER(relax)

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    relax(0.3 / ranks);
    doze(rank ? 0 : strtod(argv[1], NULL));
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return MPI_Finalize();
}

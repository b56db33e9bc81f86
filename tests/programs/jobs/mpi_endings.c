/* Rank 1 ends in the way that the argument names, while the others wait for it. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "../measured/spin.h"

static volatile int sink;

APART static void busy_work(void)
{
    spin(0.1);
}

APART static void culprit(const char *way)
{
    int value = 0;
    if (strcmp(way, "bad-call") == 0)
        MPI_Send(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); /* bad-call */
    if (strcmp(way, "leave") == 0)
        exit(0); /* leave */
    spin(0.05);
    sink = raise(SIGKILL);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    busy_work();
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(argv[1], "all-leave") == 0)
        return 0;
    if (rank == 1)
        culprit(argv[1]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}

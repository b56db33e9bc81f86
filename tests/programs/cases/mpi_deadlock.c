/* Both of 2 ranks receive before they send, so the job hangs until it is stopped.
 * A tool must show each rank in MPI_Recv < culprit waiting for the other, and keep both profiles.
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

static volatile double sink;

NOINLINE void busy_work(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10;
    while (clock() < end)
        for (int i = 0; i < 500000; i++)
            sink += i * 0.5;
}

NOINLINE void culprit(int rank)
{
    int peer = 1 - rank, value;
    MPI_Recv(&value, 1, MPI_INT, peer, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE */
    MPI_Send(&rank, 1, MPI_INT, peer, 5, MPI_COMM_WORLD);
}

NOINLINE void solve(int rank)
{
    busy_work();
    culprit(rank);
    puts("not reached");
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    solve(rank);
    MPI_Finalize();
    return 0;
}

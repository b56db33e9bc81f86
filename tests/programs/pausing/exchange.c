/* Two ranks are late for each other, rank 0 while paused and rank 1 while measured. Rank 0 prints
 * how long it spent in its measured MPI_Recv. */
#include <hookline.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int rank;
static char data[1000];

static double send_late(int late_rank, int bytes)
{
    double start = MPI_Wtime();
    if (rank == late_rank) {
        usleep(200000);
        MPI_Send(data, bytes, MPI_CHAR, !rank, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(data, bytes, MPI_CHAR, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Wtime() - start;
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    send_late(0, 1000);
    MPI_Barrier(MPI_COMM_WORLD);

    hookline_resume();
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    double waited = send_late(1, 10);
    hookline_pause();

    MPI_Request request;
    MPI_Ibarrier(copy, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    send_late(1, 1000);
    MPI_Comm_free(&copy);
    if (rank == 0)
        printf("%f\n", waited);
    return MPI_Finalize();
}

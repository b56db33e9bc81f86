/* An MPI job to look at while it runs. Rank 0 computes while the others wait for it, until a file
 * called "stop" exists. Each rank holds three communicators. */
#include <hookline.h>
#include <mpi.h>
#include <unistd.h>

#include "../measured/spin.h"

static MPI_Comm held[3];

APART static void warm_up(void)
{
    spin(0.3);
}

APART static void crunch(void)
{
    spin(0.01);
}

APART static void make_communicators(void)
{
    for (int i = 0; i < 3; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &held[i]);
}

APART static void lead(void)
{
    warm_up();
    puts("ready");
    fflush(stdout);
    hookline_begin("steps");
    for (int mine = 1, sum; access("stop", F_OK) != 0;) {
        crunch();
        MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    }
    hookline_end("steps");
}

int main(void)
{
    int rank, size, word = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    make_communicators();
    if (rank == 0)
        lead();
    else
        MPI_Recv(&word, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE */
    for (int other = 1; rank == 0 && other < size; other++)
        MPI_Send(&word, 1, MPI_INT, other, 7, MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++)
        MPI_Comm_free(&held[i]);
    return MPI_Finalize();
}

/* Polls in vain, in a tight loop or with other calls in between. */
#include <mpi.h>
#include <string.h>

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    int is_idle = strcmp(words[1], "idle") == 0;
    for (int i = 0, found; i < 200000; i++) {
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        if (!is_idle)
            MPI_Barrier(MPI_COMM_SELF);
    }
    return MPI_Finalize();
}

#include <mpi.h>

static char block[100000];

__attribute__((noipa)) static void checkpoint(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "checkpoint", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof block, block, sizeof block, MPI_BYTE,
                          MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    checkpoint(rank);
    MPI_Finalize();
}

/* halo STEPS SECONDS: in each step the ranks work, the higher for longer, pass blocks around a
 * ring, and reduce. */
#include <hookline.h>
#include <mpi.h>
#include <stdlib.h>

enum { ROOM = 4096, TAG = 7 };

static int rank, ranks;
static char out[ROOM], in[ROOM];

__attribute__((noinline)) static void exchange(int bytes)
{
    MPI_Request request;
    hookline_begin("exchange");
    MPI_Isend(out, bytes, MPI_CHAR, (rank + 1) % ranks, TAG, MPI_COMM_WORLD, &request);
    MPI_Recv(in, ROOM, MPI_CHAR, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    hookline_end("exchange");
}

__attribute__((noinline)) static void solve(double seconds)
{
    hookline_begin("solve");
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        for (volatile int i = 0; i < 100; i++)
            continue;
    hookline_end("solve");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < strtol(argv[1], NULL, 10); step++) {
        int sum;
        hookline_begin("step");
        solve(strtod(argv[2], NULL) * (rank + 1));
        exchange((rank + 1) * (step % 2 ? 20 : 2000));
        MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        hookline_end("step");
    }
    return MPI_Finalize();
}

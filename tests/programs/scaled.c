/* Usage: scaled SERIAL SHARED UNEVEN [STATUS]
 * Takes SERIAL seconds on each rank's main thread, SHARED divided among all threads of all ranks,
 * and UNEVEN on rank 0 alone. It goes by the clock, so a busy machine hardly changes its times. */
#include <omp.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "hookline.h"
#include "threads/delay.h"

#define DELAY(name)                                                                                \
    __attribute__((noipa)) static void name(double seconds)                                        \
    {                                                                                              \
        hookline_begin("in " #name);                                                               \
        for (double end = now() + seconds; now() < end;)                                           \
            for (int i = 0; i < 5000; i++)                                                         \
                sink = sink + 1;                                                                   \
        hookline_end("in " #name);                                                                 \
    }

DELAY(serial_part)
DELAY(shared_part)
DELAY(uneven_part)

int main(int argc, char **argv)
{
    int rank = 0, ranks = 1;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    serial_part(strtod(argv[1], NULL));
#pragma omp parallel
    shared_part(strtod(argv[2], NULL) / ranks / omp_get_num_threads());
    uneven_part(rank ? 0 : strtod(argv[3], NULL));
#ifdef WITH_MPI
    hookline_begin("exchange");
    MPI_Barrier(MPI_COMM_WORLD);
    hookline_end("exchange");
    MPI_Finalize();
#endif
    return argc > 4 ? (int)strtol(argv[4], NULL, 10) : 0;
}

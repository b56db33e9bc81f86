/* Rank 1's second thread is late, while its first waits at the region's end. Rank 0 waits for both.
 */
#include <omp.h>

#include "said.h"

APART static void dawdle(void)
{
    SLEEP_FOR(0.3);
}

APART static void step(void)
{
#pragma omp parallel num_threads(2)
    if (rank == 1 && omp_get_thread_num() == 1)
        dawdle();
    TIMED(MPI_Barrier(WORLD));
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    join_world();
    step();
    return MPI_Finalize();
}

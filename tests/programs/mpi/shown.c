/* A little of all that the page shows: work in phases, recursion, a late rank and heap. */
#include <hookline.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noipa))

static volatile double sink;
static char *volatile block;

KEPT static void spin(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink += i;
}

KEPT static void descend(int depth, double seconds) // NOLINT(misc-no-recursion): what is tested
{
    if (depth)
        descend(depth - 1, seconds);
    else
        spin(seconds);
    sink++;
}

KEPT static void hoard(void)
{
    enum { BYTES = 8 << 20 };
    block = malloc(BYTES);
    memset(block, 1, BYTES);
    sink++;
}

KEPT static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    sink++;
}

KEPT static void last_phase(void)
{
    spin(0.05);
    sink++;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hoard();
    hookline_begin("</script><img src=x.png>");
    descend(3, rank ? 0.02 : 0.3);
    hookline_end("</script><img src=x.png>");
    meet();
    last_phase();
    MPI_Finalize();
    return 0;
}

/* Usage: mpi_calls test|ping-pong BATCHES CALLS, on two ranks.
 * Prints the nanoseconds that a tool adds to a failing MPI_Test or an 8-byte round trip, in the
 * median batch. Each batch follows one that calls the library directly, because the time between
 * two cores differs from run to run by more than any tool adds.
 * With FLOOR defined, each call stands between two reads of the cycle counter. */
#define _GNU_SOURCE
#include "cycle_counter.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BATCHES = 1000 };

#ifdef FLOOR
static volatile uint64_t ticks;
#define TOOLED(call)                                                                               \
    do {                                                                                           \
        uint64_t entered = cycle_counter();                                                        \
        call;                                                                                      \
        ticks += cycle_counter() - entered;                                                        \
    } while (0)
#else
#define TOOLED(call) call
#endif

#define CALL(name, ...)                                                                            \
    do {                                                                                           \
        if (is_direct)                                                                             \
            direct_##name(__VA_ARGS__);                                                            \
        else                                                                                       \
            TOOLED(MPI_##name(__VA_ARGS__));                                                       \
    } while (0)

static int is_direct;
static __typeof__(MPI_Test) *direct_Test;
static __typeof__(MPI_Send) *direct_Send;
static __typeof__(MPI_Recv) *direct_Recv;

static int rank;
static MPI_Request pending;

static void test(long calls)
{
    int done;
    for (long call = 0; call < calls; call++)
        CALL(Test, &pending, &done, MPI_STATUS_IGNORE);
}

static void ping_pong(long trips)
{
    double ball = 0;
    for (long trip = 0; trip < trips; trip++) {
        if (rank == 0)
            CALL(Send, &ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        CALL(Recv, &ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            CALL(Send, &ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void find_direct_calls(void)
{
    Dl_info home;
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &home);
    void *library = dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    direct_Test = dlsym(library, "PMPI_Test");
    direct_Send = dlsym(library, "PMPI_Send");
    direct_Recv = dlsym(library, "PMPI_Recv");
}

static double seconds_of(void (*batch)(long), long calls, int directly)
{
    is_direct = directly;
    double started = MPI_Wtime();
    batch(calls);
    return MPI_Wtime() - started;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    void (*batch)(long) = strcmp(argv[1], "test") == 0 ? test : ping_pong;
    long batches = strtol(argv[2], NULL, 10), calls = strtol(argv[3], NULL, 10);
    if (batches < 1 || batches > MOST_BATCHES)
        return 2;

    int last_word;
    double seconds[MOST_BATCHES];
    MPI_Init(&argc, &argv);
    find_direct_calls();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Irecv(&last_word, 1, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &pending);
    MPI_Barrier(MPI_COMM_WORLD);
    for (long i = 0; i < batches; i++) {
        seconds[i] = -seconds_of(batch, calls, 1);
        seconds[i] += seconds_of(batch, calls, 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Ssend(&rank, 1, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    qsort(seconds, batches, sizeof *seconds, ascending);
    if (rank == 0)
        printf("ns %.2f\n", seconds[batches / 2] * 1e9 / (double)calls);
    return MPI_Finalize();
}

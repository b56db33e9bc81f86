/* Gives each part of the runtime a known amount to record, in one run. Build it with -pg. */
#include <hookline.h>
#include <pthread.h>
#include <stdlib.h>

#include "../measured/spin.h"
#include "one_rank_mpi.h"

static void *volatile block;

PHASE(on_main, 0.2)
PHASE(on_worker, 0.1)

APART static void *work(void *unused)
{
    HOOKLINE_SCOPE("worker");
    on_worker();
    return unused;
}

APART static void leaf(void)
{
    HOOKLINE_SCOPE("brief");
}

APART static void hold(void)
{
    block = malloc(8000000);
    free(block);
}

APART static void leak(void)
{
    for (int i = 0; i < 100; i++)
        block = calloc(1, 20000);
}

APART static void save(void)
{
    FILE *file = fopen("saved", "w");
    for (int i = 0; i < 2000; i++)
        fprintf(file, "%9d\n", i);
    fclose(file);
}

APART static void exchange(void)
{
    char result[] = "result";
    int request = 13;
    MPI_Rget_accumulate("origin", 2, MPI_DOUBLE, result, 5, MPI_INT, 0, 8L << 40, 9, MPI_DOUBLE, 11,
                        12, &request);
    printf("request %d\n", request);
}

int main(int count, char **words)
{
    pthread_t worker;
    MPI_Init(&count, &words);
    exchange();
    exchange();
    hookline_begin("outer");
    on_main();
    for (int i = 0; i < 1000; i++)
        leaf();
    hookline_end("outer");
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
    leak();
    hold();
    save();
    return MPI_Finalize();
}

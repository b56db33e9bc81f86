/* Prints the nanoseconds that each construct takes with two threads: the best of several batches.
 */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

enum { BATCHES = 15 };

static volatile int sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void region(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        (void)sink;
    }
}

static void barrier(int count)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void critical(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp critical
        sink = i;
    }
}

static void lock(int count)
{
    for (int i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static void measure(const char *name, void (*construct)(int), int count)
{
    double best_s = 1e9, limit_s = omp_get_wtime() + 0.2;
    for (int batch = 0; batch < BATCHES && omp_get_wtime() < limit_s; batch++) {
        double start_s = omp_get_wtime();
        construct(count);
        double length_s = omp_get_wtime() - start_s;
        best_s = length_s < best_s ? length_s : best_s;
    }
    printf("%s %.2f\n", name, best_s / count * 1e9);
}

int main(void)
{
    /* Until the scheduler has given each thread a core. */
    for (double limit_s = omp_get_wtime() + 0.1; omp_get_wtime() < limit_s;)
        region(1);
    measure("region", region, 200);
    measure("barrier", barrier, 200);
    measure("critical", critical, 20000);
    measure("mutex", lock, 20000);
    return 0;
}

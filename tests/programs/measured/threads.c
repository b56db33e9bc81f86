/* Threads 0, 1 and 2 each run a function of their own: OpenMP threads if built so, else pthreads.
 */
#include <pthread.h>

#include "spin.h"

PHASE(on_thread_0, 0.15)
PHASE(on_thread_1, 0.3)
PHASE(on_thread_2, 0.2)

static void (*phases[])(void) = {on_thread_0, on_thread_1, on_thread_2};

#ifdef _OPENMP
int main(void)
{
#pragma omp parallel for num_threads(3) schedule(static, 1)
    for (int i = 0; i < 3; i++)
        phases[i]();
    return 0;
}
#else
static pthread_barrier_t started;

static void *work(void *phase)
{
    pthread_barrier_wait(&started);
    (*(void (**)(void))phase)();
    return NULL;
}

int main(void)
{
    pthread_t threads[3];
    pthread_barrier_init(&started, NULL, 2);
    for (int i = 1; i < 3; i++) {
        pthread_create(&threads[i], NULL, work, &phases[i]);
        pthread_barrier_wait(&started);
    }
    on_thread_0();
    for (int i = 1; i < 3; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
#endif

/* Ways in which threads hang, or only seem to. The first argument names one. */
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t never;
static volatile double sink;

APART void compute(void)
{
    for (double end = omp_get_wtime() + 1; omp_get_wtime() < end;)
        for (int i = 0; i < 1000000; i++)
            sink += i;
}

APART void *take(void *unused)
{
    pthread_mutex_lock(&mutex); /* TAKE */
    sink = 0;
    return unused;
}

APART void *await_post(void *unused)
{
    sem_wait(&never);
    return unused;
}

APART void relocks(void)
{
    take(NULL);
    take(NULL);
}

APART void abandoned(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, take, NULL);
    pthread_join(thread, NULL);
    take(NULL);
}

APART void held_at_barrier(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
#pragma omp barrier
        omp_unset_lock(&lock);
    }
}

APART void unposted(void)
{
    await_post(NULL);
}

APART void slow_holder(void)
{
    pthread_t thread;
    take(NULL);
    pthread_create(&thread, NULL, take, NULL);
    compute();
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

APART void idle_pool(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, await_post, NULL);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        compute();
}

APART void sleeps(void)
{
    sleep(1);
}

APART void reads_child(void)
{
    FILE *child = popen("sleep 1", "r"); // NOLINT(cert-env33-c): as programs do
    sink = child ? fgetc(child) + pclose(child) : 0;
}

int main(int count, char **words)
{
#define SCENARIO(function)                                                                         \
    if (count > 1 && strcmp(words[1], #function) == 0)                                             \
    function()
    sem_init(&never, 0, 0);
    SCENARIO(relocks);
    SCENARIO(abandoned);
    SCENARIO(held_at_barrier);
    SCENARIO(unposted);
    SCENARIO(slow_holder);
    SCENARIO(idle_pool);
    SCENARIO(sleeps);
    SCENARIO(reads_child);
    puts("done");
    return 0;
}

/* Runs 2,000 short-lived threads, eight at a time, and checks each result.
 * Must print "ok"; a tool must count 2,000 calls of small_task and not leak per-thread resources.
 */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

static volatile double sink;

NOINLINE void busy_work(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10;
    while (clock() < end)
        for (int i = 0; i < 500000; i++)
            sink += i * 0.5;
}

enum { THREADS = 2000, BATCH = 8, TERMS = 100000 };

NOINLINE void *small_task(void *arg)
{
    volatile long long sum = 0;
    for (int i = 1; i <= TERMS; i++)
        sum += i;
    *(long long *)arg = sum;
    return NULL;
}

NOINLINE int culprit(void)
{
    int failures = 0;
    for (int started = 0; started < THREADS; started += BATCH) {
        pthread_t threads[BATCH];
        long long sums[BATCH];
        for (int i = 0; i < BATCH; i++)
            if (pthread_create(&threads[i], NULL, small_task, &sums[i]) != 0) /* HERE */
                return 1;
        for (int i = 0; i < BATCH; i++) {
            pthread_join(threads[i], NULL);
            failures += sums[i] != TERMS * (TERMS + 1LL) / 2;
        }
    }
    return failures;
}

NOINLINE int solve(void)
{
    busy_work();
    int failures = culprit();
    if (failures)
        printf("FAILED: %d checks\n", failures);
    return failures;
}

int main(void)
{
    if (solve())
        return 1;
    puts("ok");
    return 0;
}

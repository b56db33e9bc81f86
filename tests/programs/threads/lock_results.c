/* Prints what locks answer in their odd cases, which a profiler must not change. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define SAY(call) (errno = 77, result = (call), printf(#call " %d %d\n", result, errno))

static int result;
static long count;

static void *die_holding(void *mutex)
{
    pthread_mutex_lock(mutex);
    return NULL;
}

static void *add(void *mutex)
{
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(mutex);
        void *volatile block = malloc(64 + (size_t)i);
        count++;
        pthread_mutex_unlock(mutex);
        free(block);
    }
    return NULL;
}

static void robust(void)
{
    pthread_mutex_t mutex;
    pthread_mutexattr_t attributes;
    pthread_t thread;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &attributes);
    pthread_create(&thread, NULL, die_holding, &mutex);
    pthread_join(thread, NULL);
    SAY(pthread_mutex_lock(&mutex));
    pthread_mutex_unlock(&mutex);
    SAY(pthread_mutex_lock(&mutex));
    SAY(pthread_mutex_lock(&mutex));
}

static void misuse(void)
{
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
                    recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                    plain = PTHREAD_MUTEX_INITIALIZER;
    pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    const struct timespec past = {0}, bad = {0, -1};
    for (int twice = 0; twice < 2; twice++) {
        SAY(pthread_mutex_lock(&checked));
        SAY(pthread_mutex_lock(&recursive));
        SAY(pthread_mutex_clocklock(&plain, CLOCK_THREAD_CPUTIME_ID, &past));
        SAY(pthread_mutex_timedlock(&plain, &bad));
        SAY(pthread_mutex_timedlock(&plain, &past));
        SAY(pthread_rwlock_timedrdlock(&shared, &bad));
        SAY(pthread_rwlock_wrlock(&shared));
        SAY(pthread_rwlock_rdlock(&shared));
    }
    for (int thrice = 0; thrice < 3; thrice++)
        SAY(pthread_mutex_unlock(&recursive));
}

/* ThreadSanitizer reports this. */
static void both_orders(void)
{
    static pthread_mutex_t pair[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    for (int first = 0; first < 2; first++) {
        pthread_mutex_lock(&pair[first]);
        pthread_mutex_lock(&pair[!first]);
        pthread_mutex_unlock(&pair[!first]);
        pthread_mutex_unlock(&pair[first]);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    pthread_create(&thread, NULL, add, &mutex);
    add(&mutex);
    pthread_join(thread, NULL);
    printf("count %ld\n", count);
    both_orders();
    if (argc > 1) {
        robust();
        misuse();
    }
    return 0;
}

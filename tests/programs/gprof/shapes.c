/* Each shape of a call graph. Built with -DLIBRARY it is a shared library for the same program. */
#include <pthread.h>
#include <time.h>

static double cpu_s(void) __attribute__((no_instrument_function));
static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define WORK(seconds)                                                                              \
    for (double until = cpu_s() + (seconds); (seconds) > 0 && cpu_s() < until;)                    \
        for (volatile int i = 0; i < 100000; i++)

#ifdef LIBRARY
void shared_leaf(void)
{
    WORK(0.05);
}

void shared(void)
{
    shared_leaf();
}
#else
void shared(void) __attribute__((weak));

void leaf(double seconds)
{
    WORK(seconds);
}

void cheap(void)
{
    leaf(0);
}

void dear(void)
{
    leaf(0.1);
}

long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

void odd(int n);

void even(int n)
{
    if (n == 10)
        even(9);
    else if (n)
        odd(n - 1);
    else
        leaf(0.02);
}

void odd(int n)
{
    WORK(0.002);
    if (n)
        even(n - 1);
}

void *worker(void *unused)
{
    for (int i = 0; i < 7; i++)
        cheap();
    return unused;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 1000; i++)
        cheap();
    dear();
    fib(15);
    even(20);
    odd(5);
    even(4);
    if (shared)
        shared();
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, worker, argv) == 0)
        pthread_join(thread, NULL);
    return 0;
}
#endif

/* The constructs that a profiler stands in for, with results that must not change. They run in a
 * constructor, so in a library the starting thread holds the loader's lock. */
#include <omp.h>
#include <stdio.h>

static long total;
static long double wide;

__attribute__((noinline)) static void worksharing(void)
{
#pragma omp parallel num_threads(3)
    {
        int copy = 0;
#pragma omp single copyprivate(copy)
        copy = 7;
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 20; i++) {
#pragma omp ordered
            total = total * 3 % 1000003 + i + copy;
        }
#pragma omp sections reduction(+ : total)
        {
#pragma omp section
            total += 1;
#pragma omp section
            total += 2;
        }
#pragma omp critical
        wide += 0.5L;
#pragma omp barrier
#pragma omp parallel num_threads(2)
#pragma omp critical(inner)
        total++;
    }
}

static long fibonacci(int n)
{
    long a, b;
    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) final(n < 5) priority(1)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void tasks(void)
{
    long sum = 0, chain = 1;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
#pragma omp taskloop reduction(+ : sum) grainsize(7)
        for (long i = -50; i < 1000; i += 3)
            sum += i;
#pragma omp taskloop reduction(+ : sum) num_tasks(4)
        for (unsigned long long i = 1ULL << 63; i < (1ULL << 63) + (unsigned long long)chain * 9;
             i++)
            sum += (long)(i % 5);
        for (int i = 0; i < 9; i++) {
#pragma omp task depend(inout : chain) shared(chain)
            chain = chain * 2 + i;
        }
        sum += fibonacci(12);
    }
    total += sum + chain;
}

static void cancellation(void)
{
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i == 10)
        }
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
#pragma omp critical
        total += !omp_get_cancellation();
    }
}

static void deeply_nested(int depth)
{
#pragma omp parallel num_threads(1)
    if (depth)
        deeply_nested(depth - 1);
    else
        total++;
}

__attribute__((constructor)) static void compute(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; round++) {
        worksharing();
        tasks();
        deeply_nested(12);
    }
    cancellation();
}

int main(void)
{
    printf("%ld %Lf\ndone\n", total, wide);
    return 0;
}

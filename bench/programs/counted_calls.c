/* Prints the nanoseconds that a call takes on each thread, and how many `leaf` got in all. */
#include <omp.h>
#include <stdio.h>

enum { ROUNDS = 1000000, LEAVES_A_ROUND = 4, CALLS_A_ROUND = 6 };

__attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) void branch(void)
{
    leaf();
    leaf();
    __asm__ volatile("");
}

int main(void)
{
    double started_s = omp_get_wtime();
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        branch();
        branch();
    }
    printf("%f %ld\n", (omp_get_wtime() - started_s) * 1e9 / ROUNDS / CALLS_A_ROUND,
           (long)omp_get_max_threads() * ROUNDS * LEAVES_A_ROUND);
    return 0;
}

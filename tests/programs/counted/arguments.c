/* Exits with 0 if every kind of argument arrives whole: at first calls, later ones, and in a forked
 * child, whose first call starts a recording. */
#include <errno.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

#define KEPT __attribute__((noinline))

typedef long lanes __attribute__((vector_size(8 * LANES)));

static volatile long one = 1;

KEPT int vectors(lanes a, lanes b, lanes c, lanes d, lanes e, lanes f, lanes g, lanes h)
{
    lanes sum = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
    int right = 1;
    for (int lane = 0; lane < LANES; lane++)
        right &= sum[lane] == 204L * (lane + 1);
    return right;
}

KEPT int words(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h == 204;
}

KEPT int variadic(int count, ...)
{
    va_list list;
    double sum = 0;
    va_start(list, count);
    while (count--)
        sum = 2 * sum + va_arg(list, double);
    va_end(list);
    return sum == 4.5;
}

static KEPT int all_arrive(int forks)
{
    long n = one;
    lanes v;
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = n * (lane + 1);
    int child = forks ? fork() : -1, status = 0;
    errno = EDOM;
    int right = vectors(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v) &&
                words(n, 2 * n, 3 * n, 4 * n, 5 * n, 6 * n, 7 * n, 8 * n) &&
                variadic(2, 1.5 * (double)n, 1.5) && errno == EDOM;
#ifndef __clang__
    KEPT int nested(void)
    {
        return n == one;
    }
    right &= nested();
#endif
    if (child == 0)
        _exit(!right);
    if (child > 0)
        wait(&status);
    return right && status == 0;
}

int main(void)
{
    for (int round = 0; round < 3; round++)
        if (!all_arrive(round == 2))
            return 1;
    return 0;
}

/* Prints the nanoseconds that a call takes. The arguments are how often each of 64 functions is
 * called, and how many of those rounds come before the timing. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define EIGHT(each, name) FOUR(each, name##a) FOUR(each, name##b)
#define HALF(each, n) EIGHT(each, n##a) EIGHT(each, n##b) EIGHT(each, n##c) EIGHT(each, n##d)
#define ALL(each) HALF(each, f) HALF(each, g)
#define DEFINE(name)                                                                               \
    __attribute__((noipa)) void name(void)                                                         \
    {                                                                                              \
        __asm__ volatile("");                                                                      \
    }
#define CALL(name) name();

ALL(DEFINE)

__attribute__((no_instrument_function)) static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), early = strtol(argv[2], NULL, 10);
    double start_ns = 0;
    for (long round = 0; round < rounds; round++) {
        if (round == early)
            start_ns = now_ns();
        ALL(CALL)
    }
    printf("%f\n", (now_ns() - start_ns) / (double)(64 * (rounds - early)));
}

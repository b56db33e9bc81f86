/* Prints the nanoseconds that a call takes. The arguments are how often each of 64 functions is
 * called, and how many of those rounds come before the timing. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EIGHT(each, prefix)                                                                        \
    each(prefix##0) each(prefix##1) each(prefix##2) each(prefix##3) each(prefix##4)                \
        each(prefix##5) each(prefix##6) each(prefix##7)
#define ALL(each)                                                                                  \
    EIGHT(each, a)                                                                                 \
    EIGHT(each, b) EIGHT(each, c) EIGHT(each, d) EIGHT(each, e) EIGHT(each, f) EIGHT(each, g)      \
        EIGHT(each, h)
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
    long rounds = atol(argv[1]), early = atol(argv[2]);
    double start_ns = 0;
    for (long round = 0; round < rounds; round++) {
        if (round == early)
            start_ns = now_ns();
        ALL(CALL)
    }
    printf("%f\n", (now_ns() - start_ns) / (double)(64 * (rounds - early)));
}

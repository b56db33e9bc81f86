/* Delays that a profile must find by name, and a clock for the truth. */
#include <stdio.h>
#include <string.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static volatile double sink;

__attribute__((noinline, unused)) static void slow_work(double seconds)
{
    for (double end = now() + seconds; now() < end;)
        for (int i = 0; i < 5000; i++)
            sink = sink + 1;
}

__attribute__((noinline, unused)) static void slow_sleep(double seconds)
{
    struct timespec length = {(time_t)seconds, (long)(seconds * 1e9) % 1000000000};
    nanosleep(&length, NULL);
    sink = 0;
}

/* Gets SIGTERM from a timer in the middle of a loop, as at a batch time limit.
 * A tool must show where it was (culprit), keep the profile and end with SIGTERM. */
#include <signal.h>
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

static volatile int converged;

static void set_time_limit(long nanoseconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM};
    struct itimerspec limit = {.it_value.tv_nsec = nanoseconds};
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &limit, NULL);
}

NOINLINE void culprit(void)
{
    while (!converged) /* or HERE: a signal from outside can land on either line */
        sink += 1;     /* HERE */
}

NOINLINE void solve(void)
{
    busy_work();
    set_time_limit(100000000);
    culprit();
    puts("not reached");
}

int main(void)
{
    solve();
    return 0;
}

/* In each function thread 1 keeps thread 0 waiting, unless it says otherwise. Each prints the
 * seconds that it saw that take. */
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "delay.h"

#define CASE __attribute__((noinline)) static void

static void (*delay)(double) = slow_work;
static const double length = 0.12;
static double arrived[2], waited;
static atomic_int held;

static void arrive(int late)
{
    if (omp_get_thread_num() == late)
        delay(length);
    arrived[omp_get_thread_num()] = now();
}

static void say(const char *name)
{
    printf("%s %f\n", name, waited ? waited : arrived[1] - arrived[0]);
    fflush(stdout);
    waited = 0;
    held = 0;
}

CASE at_region_end(void)
{
#pragma omp parallel for schedule(static) /* the loop */
    for (int i = 0; i < 2; i++)
        arrive(1);
    say(__func__);
}

CASE at_barrier(void)
{
#pragma omp parallel
    {
        arrive(1);
        double start = now();
#pragma omp barrier
        if (omp_get_thread_num() == 0)
            waited = now() - start;
    }
    say(__func__);
}

/* Holds the other thread back until `late` is sure to get the work. */
static double start_after(int late)
{
    while (omp_get_thread_num() != late && !held)
        usleep(100);
    return now();
}

static void hold(void)
{
    held = omp_get_thread_num() == 1;
    if (held)
        delay(length);
}

static void stop(double start)
{
    if (omp_get_thread_num() == 0)
        waited = now() - start;
}

#define WAIT_IN(name, ...)                                                                         \
    CASE name(void)                                                                                \
    {                                                                                              \
        _Pragma("omp parallel")                                                                    \
        {                                                                                          \
            int copy = 0;                                                                          \
            double start = start_after(1);                                                         \
            __VA_ARGS__;                                                                           \
            stop(start + copy);                                                                    \
        }                                                                                          \
        say(__func__);                                                                             \
    }

static omp_lock_t lock;
static omp_nest_lock_t nest;

// clang-format off
WAIT_IN(at_loop_end, _Pragma("omp for schedule(dynamic)") for (int i = 0; i < 1; i++) hold())
WAIT_IN(at_copy, _Pragma("omp single copyprivate(copy)") hold())
WAIT_IN(at_critical, _Pragma("omp critical") hold())
WAIT_IN(at_named_critical, _Pragma("omp critical(name)") hold())
WAIT_IN(at_lock, omp_set_lock(&lock); hold(); omp_unset_lock(&lock))
WAIT_IN(at_nest_lock, omp_set_nest_lock(&nest); omp_set_nest_lock(&nest); hold();
        omp_unset_nest_lock(&nest); omp_unset_nest_lock(&nest))
// clang-format on

/* The worker waits, often and briefly; and then once more, just before the program ends. */
CASE often(void)
{
    for (int round = 0; round < 200; round++) {
        double start = 0;
#pragma omp parallel
        if (omp_get_thread_num() == 0)
            delay(0.002);
        else
            start = now();
        waited += now() - start;
    }
    say(__func__);
}

CASE then_serial(void)
{
    double start = 0;
#pragma omp parallel
    if (omp_get_thread_num() == 0)
        delay(length);
    else
        start = now();
    waited = now() - start;
    say(__func__);
    start = now();
    slow_work(0.3);
    waited = now() - start;
    say("serial");
}

/* Both threads run tasks inside the barrier. It prints their seconds of work. */
CASE in_tasks(void)
{
#pragma omp parallel
#pragma omp single
    for (int task = 0; task < 20; task++) {
#pragma omp task
        {
            double start = now();
            slow_work(0.01);
#pragma omp atomic
            waited += now() - start;
        }
    }
    say(__func__);
}

/* The lock changes hands while threads wait. It prints the sum of their waits. */
CASE in_a_queue(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp barrier
        double start = now();
#pragma omp critical
        {
            waited += now() - start;
            slow_work(length);
        }
    }
    say(__func__);
}

/* Failed tests are no waits. */
CASE only_tests(void)
{
#pragma omp parallel
    {
        start_after(1);
        int got = omp_test_lock(&lock);
        held = 1;
        slow_sleep(length);
        if (got)
            omp_unset_lock(&lock);
    }
}

CASE inner(void)
{
#pragma omp parallel /* a tail call */
    if (omp_get_thread_num() == 1)
        slow_work(length);
}

CASE nested(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel
        if (omp_get_thread_num() == 1)
            inner();
    }
    sink = 0;
}

CASE alone(void)
{
    for (int round = 0; round < 7; round++) {
#pragma omp parallel num_threads(1)
        {
#pragma omp barrier
            sink = round;
        }
    }
}

CASE killed(void)
{
#pragma omp parallel
    if (omp_get_thread_num() == 1) {
        start_after(0);
        double start = now();
        slow_work(0.4);
        printf("killed %f\n", now() - start);
        fflush(stdout);
        raise(SIGKILL);
    } else {
        held = 1;
    }
}

CASE forks(void)
{
    slow_work(0.3); /* the report is about the busiest process */
#pragma omp parallel
#pragma omp critical
    {
        int status = 1;
        if (fork() == 0) {
            slow_work(0.015);
            _exit(0);
        }
        wait(&status);
        printf("child %d\n", status);
        fflush(stdout);
    }
}

int main(int argc, char **argv)
{
    omp_set_num_threads(2);
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#define RUN(name) (!strcmp(argv[i], #name) ? name() : (void)0)
    for (int i = 1; i < argc; i++) {
        delay = strcmp(argv[i], "asleep") ? delay : slow_sleep;
        RUN(at_region_end), RUN(at_barrier), RUN(at_loop_end), RUN(at_copy), RUN(at_critical);
        RUN(at_named_critical), RUN(at_lock), RUN(at_nest_lock), RUN(often), RUN(then_serial);
        RUN(in_a_queue);
        RUN(in_tasks), RUN(only_tests), RUN(nested), RUN(alone), RUN(killed), RUN(forks);
    }
    return 0;
}

/* A program here runs the scenario that its first argument names, and prints what it observes.
 * Tests compare that with a bare run, so nothing printed may vary between runs. */
#ifndef SCENARIO_H
#define SCENARIO_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(99)))

static inline long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void spin(long ms)
{
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

/* What tests look for in the profile. It uses no floating point and next to no stack. */
NOINLINE __attribute__((unused)) static void busy_work(void)
{
    spin(80);
}

static inline void *busy_thread(void *result)
{
    busy_work();
    return result;
}

static inline void in_thread(void *(*routine)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
    pthread_join(thread, NULL);
}

static inline int status_of(pid_t child)
{
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

struct scenario {
    const char *name;
    void (*run)(void);
};

static char **arguments;

static inline int run_scenario(char **words, const struct scenario *scenario)
{
    arguments = words;
    setvbuf(stdout, NULL, _IOLBF, 0);
    while (scenario->name && strcmp(scenario->name, words[1] ? words[1] : "work") != 0)
        scenario++;
    REQUIRE(scenario->name);
    scenario->run();
    puts("done");
    return 0;
}

#endif

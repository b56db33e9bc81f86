/* Makes a known number of calls in the way that its argument names. Build it with -pg. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

void moncontrol(int on);

static volatile int sink;
static volatile sig_atomic_t handled;

KEPT void leaf(void)
{
    sink = 1;
}

KEPT void often(int count)
{
    while (count--)
        leaf();
    sink = 2;
}

KEPT void seldom(void)
{
    leaf();
    sink = 3;
}

static inline __attribute__((always_inline)) void sometimes_inlined(void)
{
    sink = 4;
}

static KEPT void *work(void *unused)
{
    often(1000000);
    seldom();
    sink = 5;
    return unused;
}

static void on_alarm(int number)
{
    (void)number;
    leaf();
    handled++;
}

static void on_timer(union sigval unused)
{
    work(unused.sival_ptr);
    handled = 1;
}

static void two_threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    pthread_join(other, NULL);
}

/* glibc starts this thread without calling pthread_create by name. */
static void hidden_thread(void)
{
    timer_t timer;
    timer_create(
        CLOCK_MONOTONIC,
        &(struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer},
        &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    while (!handled)
        usleep(1000);
}

static void under_signals(void)
{
    long calls = 0;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; handled < 100; calls++)
        leaf();
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", calls + handled);
}

/* A report leaves out other processes that are briefer. */
static void become_listed(void)
{
    while (clock() < CLOCKS_PER_SEC / 25)
        continue;
}

static void forking(void)
{
    often(5);
    if (fork() == 0) {
        often(7);
        become_listed();
        _exit(0);
    }
    wait(NULL);
    become_listed();
}

static void pausing(void)
{
    often(5);
    moncontrol(0);
    often(100);
    seldom();
    moncontrol(1);
    often(6);
}

static void load_in_turn(char **paths)
{
    for (int round = 0; round < 3; round++) {
        for (char **path = paths; *path; path++) {
            void *library = dlopen(*path, RTLD_NOW);
            ((void (*)(void))dlsym(library, "enter"))();
            dlclose(library);
        }
    }
}

static void serial(void)
{
    struct itimerval profiling;
    void (*volatile not_inlined)(void) = sometimes_inlined;
    work(NULL);
    sometimes_inlined();
    not_inlined();
    getitimer(ITIMER_PROF, &profiling);
    puts(profiling.it_interval.tv_usec ? "timer" : "no timer");
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"serial", serial},         {"threads", two_threads}, {"hidden", hidden_thread},
                 {"signals", under_signals}, {"fork", forking},        {"pause", pausing}};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(words[1], modes[i].name) == 0)
            modes[i].run();
    if (strcmp(words[1], "load") == 0)
        load_in_turn(words + 2);
    if (strcmp(words[count - 1], "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(words[count - 1], "_exit") == 0)
        _exit(0);
    return 0;
}

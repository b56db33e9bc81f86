/* Programs to attach to. Each prints "ready", works until its input ends, and then prints "ok" if
 * nothing has disturbed it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static atomic_int finished, handled;
static volatile double sink;
static char **arguments;

static void require(int holds, const char *what)
{
    if (holds)
        return;
    printf("disturbed: %s: %s\n", what, strerror(errno));
    exit(1);
}

KEPT static void busy_work(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink += i;
}

/* Its frame is larger than the copy of a stack that perf makes. */
KEPT static void *solve(void *unused)
{
    volatile char large[100000];
    while (!finished) {
        large[0] = 1;
        busy_work(100000 * large[0]);
    }
    return unused;
}

KEPT static void *await_input(void *unused)
{
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(set, EPOLL_CTL_ADD, 0, &event);
    puts("ready");
    fflush(stdout);
    require(epoll_wait(set, &event, 1, -1) == 1, "epoll_wait");
    finished = 1;
    return unused;
}

/* So often that some stops meet it on its way into a call. */
static void *nap(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    while (!finished) {
        busy_work(3000);
        require(sigtimedwait(&none, NULL, &(struct timespec){0, 1000}) < 0 && errno == EAGAIN,
                "sigtimedwait");
    }
    return unused;
}

static void count_signal(int number)
{
    handled += number == SIGUSR1;
}

static void *signal_self(void *unused)
{
    signal(SIGUSR1, count_signal);
    for (int sent = 1; !finished; sent++) {
        raise(SIGUSR1);
        require(handled == sent, "a signal");
    }
    return unused;
}

static int ends[2];
static char block[1 << 20];

static void *drain(void *unused)
{
    static char part[1 << 16];
    while (read(ends[0], part, sizeof part) > 0)
        ;
    return unused;
}

static void *transfer(void *unused)
{
    pthread_t reader;
    require(pipe(ends) == 0 && pthread_create(&reader, NULL, drain, NULL) == 0, "pipe");
    while (!finished)
        require(write(ends[1], block, sizeof block) == sizeof block, "a whole write");
    return unused;
}

KEPT static void *brief_work(void *unused)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        busy_work(100000);
    return unused;
}

static void *churn(void *unused)
{
    for (pthread_t thread; !finished; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, brief_work, NULL);
    return unused;
}

#ifdef PLUGIN
KEPT void PLUGIN(void)
{
    brief_work(NULL);
    sink = 0;
}
#endif

/* The arguments are pairs of a library and its function. */
static void *load(void *unused)
{
#ifndef STATIC
    for (char **next = arguments; !finished; next = next[2] ? next + 2 : arguments) {
        void *library = dlopen(next[0], RTLD_NOW);
        ((void (*)(void))dlsym(library, next[1]))();
        dlclose(library);
    }
#endif
    return unused;
}

static void *outlive_main(void *unused)
{
    await_input(unused);
    puts("ok");
    exit(0);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    arguments = words + 2;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    prctl(PR_SET_DUMPABLE, strcmp(mode, "secret") != 0);
    pthread_t thread;
    pthread_create(&thread, NULL,
                   !strcmp(mode, "nap")        ? nap
                   : !strcmp(mode, "signal")   ? signal_self
                   : !strcmp(mode, "transfer") ? transfer
                   : !strcmp(mode, "churn")    ? churn
                   : !strcmp(mode, "load")     ? load
                                               : solve,
                   NULL);
    if (!strcmp(mode, "leave")) {
        pthread_create(&thread, NULL, outlive_main, NULL);
        pthread_exit(NULL);
    }
    await_input(NULL);
    pthread_join(thread, NULL);
    puts("ok");
    return 0;
}

/* For -finstrument-functions. It prints the wall times and counts that it finds itself. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define UNHOOKED __attribute__((no_instrument_function))
#define APART __attribute__((noinline))

void hookline_begin(const char *name) __attribute__((weak));
void hookline_end(const char *name) __attribute__((weak));
void hookline_pause(void) __attribute__((weak));
void hookline_resume(void) __attribute__((weak));

static _Thread_local volatile long sink;
static volatile long handled;
static jmp_buf way_back;

UNHOOKED static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

UNHOOKED static void spin(double seconds)
{
    for (double end = now() + seconds; now() < end;)
        continue;
}

static inline void tiny(void)
{
    sink++;
}

APART void leaf(void)
{
    sink++;
}

APART void inner(void)
{
    usleep(20000);
    leaf();
}

APART void outer(void)
{
    spin(0.03);
    double start = now();
    inner();
    inner();
    printf("inner %f\n", now() - start);
    for (int i = 0; i < 5; i++)
        leaf();
}

APART void ping(int depth);

APART void pong(int depth)
{
    ping(depth - 1);
    sink++;
}

APART void ping(int depth)
{
    if (depth)
        pong(depth);
    else
        leaf();
    sink++;
}

APART void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    sink++;
}

APART void jumper(int depth)
{
    if (depth)
        jumper(depth - 1);
    else if (sink >= 0)
        longjmp(way_back, 1);
    sink++;
}

/* Its frame is larger than those that the jump abandons. */
APART void after(void)
{
    volatile char room[512];
    room[0] = 0;
    sink += room[0];
}

APART void catcher(void)
{
    if (!setjmp(way_back))
        jumper(3);
    after();
}

APART void quit_thread(void)
{
    pthread_exit(NULL);
}

APART void *worker(void *unused)
{
    for (int i = 0; i < 1000; i++)
        leaf();
    quit_thread();
    return unused;
}

APART void quit(void)
{
    double start = now();
    usleep(20000);
    printf("quit %f\n", now() - start);
    exit(0);
}

APART void in_handler(void)
{
    handled++;
}

APART void handler(int number)
{
    (void)number;
    in_handler();
}

UNHOOKED static void storm(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    long calls = 0;
    for (int round = 1; round <= 2; round++) {
        int flags = round == 1 ? 0 : SA_ONSTACK;
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
        for (; handled < 150 * round; calls++)
            leaf();
    }
    signal(SIGALRM, SIG_IGN);
    printf("leaf %ld\nhandler %ld\n", calls, handled);
}

UNHOOKED static void load(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}

#define IS(mode) (strcmp(argv[1], mode) == 0)

int main(int argc, char **argv)
{
    (void)argc;
    if (IS("nested")) {
        errno = EDOM;
        leaf();
        if (errno != EDOM)
            return 1;
        hookline_begin("phase");
        double start = now();
        outer();
        printf("outer %f\n", now() - start);
        hookline_end("phase");
    } else if (IS("tiny")) {
        for (int i = 0; i < 1000000; i++)
            tiny();
        leaf();
    } else if (IS("irregular")) {
        ping(50);
        descend(50000);
        for (int i = 0; i < 100; i++)
            catcher();
        pthread_t threads[2];
        for (int i = 0; i < 2; i++)
            pthread_create(&threads[i], NULL, worker, NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
        if (fork() == 0) {
            after();
            return 0;
        }
        wait(NULL);
        quit();
    } else if (IS("signals")) {
        storm();
    } else if (IS("paused")) {
        leaf();
        hookline_pause();
        double start = now();
        outer();
        printf("paused %f\n", now() - start);
        hookline_resume();
        leaf();
    } else if (IS("plugins")) {
        load(argv[2], "first");
        load(argv[3], "other");
    } else if (IS("openmp")) {
        leaf();
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 1000; i++)
            ping(0);
    } else if (IS("crash")) {
        abort();
    }
    return 0;
}

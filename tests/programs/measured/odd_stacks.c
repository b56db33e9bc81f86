/* Spends its time where stacks are hard to follow, or where no sample can be taken. */
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "spin.h"

static volatile double sink;

APART static void on_signal(int number)
{
    sink = number + spin(0.3);
}

APART static void signal_self(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    sink = 0;
}

APART static void read_clock(void)
{
    for (double start = cpu_seconds(); cpu_seconds() - start < 0.3;)
        for (int i = 0; i < 10000; i++)
            sink = wall_seconds();
}

/* Each library is unloaded before the next, which is then likely to get the same addresses. */
APART static void visit_plugins(char **paths)
{
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        ((void (*)(void))dlsym(library, "enter"))();
        dlclose(library);
    }
}

PHASE(seen, 0.2)
PHASE(unseen, 0.5)

static void hide_from_samples(void)
{
    uint64_t all = UINT64_MAX, before;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    unseen();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    seen();
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    if (strcmp(mode, "handler") == 0)
        signal_self();
    else if (strcmp(mode, "vdso") == 0)
        read_clock();
    else if (strcmp(mode, "plugins") == 0)
        visit_plugins(words + 2);
    else
        hide_from_samples();
    return 0;
}

/* The floor for a sampler inside the process: the perf task clock raises a signal RATE_HZ times a
 * second, and the handler does nothing. Linking this file into a program starts it.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef RATE_HZ
#define RATE_HZ 200
#endif

static void do_nothing(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
}

__attribute__((constructor)) static void start_sampling(void)
{
    struct sigaction action = {.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = getpid()};
    struct perf_event_attr clock = {
        .size = sizeof clock,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = 1000000000 / RATE_HZ,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int event = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
    if (event < 0 || sigaction(SIGRTMIN, &action, NULL) != 0 ||
        fcntl(event, F_SETOWN_EX, &owner) != 0 || fcntl(event, F_SETSIG, SIGRTMIN) != 0 ||
        fcntl(event, F_SETFL, O_ASYNC) != 0) {
        perror("cannot start the perf task clock");
        exit(1);
    }
}

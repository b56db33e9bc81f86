#include "runtime/sample/sources.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "arch/clock.h"
#include "runtime/signals/signals.h"

static char timer_mark;

static size_t page_bytes(void)
{
    return getauxval(AT_PAGESZ);
}

void *task_clock_start(uint64_t period_ns)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .exclude_kernel = 1, /* a signal raised inside a system call would cut it short */
        .exclude_hv = 1,
    };
    long descriptor = RAW_CALL(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)RAW_CALL(SYS_gettid)};
    /* The mapping keeps the event alive, and with it the request for signals. */
    long page = -1;
    if (RAW_CALL(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
        RAW_CALL(SYS_fcntl, descriptor, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
        RAW_CALL(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0)
        page = RAW_CALL(SYS_mmap, 0, page_bytes(), PROT_READ, MAP_SHARED, descriptor, 0);
    RAW_CALL(SYS_close, descriptor);
    return raw_call_failed(page) ? NULL : (void *)page;
}

void task_clock_stop(void *handle)
{
    if (handle)
        RAW_CALL(SYS_munmap, handle, page_bytes());
}

int cpu_timer_start(enum thread_clock clock, uint64_t first_ns, uint64_t interval_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = &timer_mark};
    event._sigev_un._tid = (pid_t)RAW_CALL(SYS_gettid);
    int timer = -1;
    if (RAW_CALL(SYS_timer_create, thread_clock_id(0, clock), &event, &timer) != 0)
        return -1;
    struct itimerspec times = {timespec_from_ns(interval_ns), timespec_from_ns(first_ns)};
    RAW_CALL(SYS_timer_settime, timer, 0, &times, NULL);
    return timer;
}

void cpu_timer_stop(int timer)
{
    if (timer >= 0)
        RAW_CALL(SYS_timer_delete, timer);
}

enum signal_source signal_source_of(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_mark)
        return SOURCE_CPU_TIMER;
    return info->si_code == POLL_IN ? SOURCE_TASK_CLOCK : SOURCE_FOREIGN;
}

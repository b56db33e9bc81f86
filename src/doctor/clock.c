/* The clocks that time regions, and the timers that take samples. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch/arch.h"
#include "arch/clock.h"
#include "doctor/doctor.h"

/* A clock that is read without the kernel takes well under a fifth of this. */
enum { SLOW_READING_NS = 400, READINGS = 100, ROUNDS = 20 };

static unsigned measure_reading_ns(void)
{
    uint64_t least_ns = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec first, last;
        clock_gettime(CLOCK_MONOTONIC, &first);
        for (int i = 0; i < READINGS; i++)
            clock_gettime(CLOCK_MONOTONIC, &last);
        uint64_t took_ns = ns_from_timespec(last) - ns_from_timespec(first);
        least_ns = took_ns < least_ns ? took_ns : least_ns;
    }
    return (unsigned)(least_ns / READINGS);
}

static void check_counter(struct doctor *doctor)
{
    const char *source =
        trial_setting("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    bool is_invariant = arch_counter_is_invariant();
    unsigned reading_ns = measure_reading_ns();
    bool is_slow = reading_ns > SLOW_READING_NS;
    json_t *finding =
        finding_add(doctor, "clock", is_slow || !is_invariant ? VERDICT_LIMITED : VERDICT_OK,
                    "The cycle counter is %sinvariant; the clock source, %s, takes %u ns to read.",
                    is_invariant ? "" : "not ", source, reading_ns);
    if (!is_invariant)
        finding_advise(
            finding,
            "a little speed: each region and MPI call reads that clock twice. Times stay right.",
            "keep regions out of loops whose passes take under a microsecond.",
            "in a virtual machine, pass the processor's invtsc feature on.");
    else if (is_slow)
        finding_advise(
            finding,
            "certainty: the kernel may distrust the counter, which times regions and MPI calls.",
            "bind ranks and threads to cores, or use another node.",
            "see dmesg for why the kernel chose this clock source.");
}

static int see_timer_fire(const void *unused)
{
    (void)unused;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGURG);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = NS_PER_MS}, NULL) != 0)
        return errno;
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < NS_PER_S)
        if (sigtimedwait(&signals, NULL, &(struct timespec){0}) == SIGURG)
            return 0;
    return ETIME;
}

static bool timers_wait_for_system_calls(void)
{
    struct utsname system;
    uname(&system);
    char *minor;
    long major = strtol(system.release, &minor, 10);
    return major * 1000 + strtol(minor + !!*minor, NULL, 10) >= ARCH_DEFERRED_TIMERS_SINCE;
}

static void check_timers(struct doctor *doctor)
{
    int error = trial_error(see_timer_fire, NULL);
    if (error)
        finding_advise(finding_add(doctor, "timers", VERDICT_LIMITED,
                                   "A CPU timer does not work: %s.",
                                   error == ETIME ? "it never fired" : strerror(error)),
                       "samples, and so the time of functions and lines. Regions and MPI calls are "
                       "still timed.",
                       "raise ulimit -i, since each timer counts as a pending signal.",
                       "raise the hard limit on pending signals, or allow timer_create.");
    else if (!timers_wait_for_system_calls())
        finding_advise(
            finding_add(doctor, "timers", VERDICT_LIMITED,
                        "A CPU timer fires, but before Linux %d.%d it would disturb system calls.",
                        ARCH_DEFERRED_TIMERS_SINCE / 1000, ARCH_DEFERRED_TIMERS_SINCE % 1000),
            "where time in the kernel is spent. User time is sampled as usual.",
            "see --view io for the time in file calls.", "boot a newer kernel.");
    else
        finding_add(doctor, "timers", VERDICT_OK, "A CPU timer fires.");
}

void doctor_check_clock(struct doctor *doctor)
{
    check_counter(doctor);
    check_timers(doctor);
}

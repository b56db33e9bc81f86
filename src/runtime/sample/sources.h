/* The two things that send a thread the sample signal. Neither keeps a file descriptor, since
 * programs close those. All of it is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_SOURCES_H
#define HOOKLINE_RUNTIME_SOURCES_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* The kernel's three clocks of a thread. The first two advance by whole scheduler ticks. */
enum thread_clock { THREAD_TICKS_ALL = 0, THREAD_TICKS_USER = 1, THREAD_CPU = 2 };

/* `tid` is 0 for the calling thread. */
static inline clockid_t thread_clock_id(int tid, enum thread_clock clock)
{
    const unsigned per_thread = 4;
    return (clockid_t)(~(unsigned)tid << 3 | per_thread | clock);
}

/* Runs `work`, which may open descriptors if it closes them again, and has little stack. */
void with_own_descriptors(int (*work)(void *), void *argument, bool among_threads);

/* The perf task clock: precise, and only in user mode. Returns its handle, or NULL. */
void *task_clock_start(uint64_t period_ns, bool among_threads);
void task_clock_stop(void *handle);

/* A CPU timer. It fires on scheduler ticks only. Returns its number, or a negative one. */
int cpu_timer_start(enum thread_clock clock, uint64_t first_ns, uint64_t interval_ns);
void cpu_timer_stop(int timer);

enum signal_source { SOURCE_TASK_CLOCK, SOURCE_CPU_TIMER, SOURCE_FOREIGN };
enum signal_source signal_source_of(const siginfo_t *info);

#endif

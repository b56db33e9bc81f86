/* The recording of this process: its start, and what its threads share. */
#ifndef HOOKLINE_RUNTIME_PROCESS_H
#define HOOKLINE_RUNTIME_PROCESS_H

#include <stdatomic.h>

#include "arch/arch.h"
#include "arena/module_list.h"
#include "link/session.h"
#include "link/settings.h"

enum recording_state {
    RECORDING_UNDECIDED,
    RECORDING_OFF,
    RECORDING_STARTING,
    RECORDING_ON,
    RECORDING_FORKED, /* a child that will be recorded only if it does some work before exec */
};

/* Only the thread that starts the recording writes it. */
struct process {
    _Atomic enum recording_state state;
    int pid;
    bool cycle_counter;
    struct settings settings;
    struct arena arena;
    struct module_list modules;
    struct session session;
};

extern struct process process __attribute__((visibility("hidden")));

/* Starts the recording if it is due, and returns whether it is on. A signal handler may call it
 * once the state is decided. */
bool process_ensure_started(void);

/* Where recording is off, makes an arena and finds a keeper that writes no files. Returns whether
 * this process has an arena. */
bool process_open_for_tracebacks(void);

/* Whether this is the recorded process, and not a child that vfork or clone made behind our back.
 */
static inline bool process_is_recorded(void)
{
    return process.state == RECORDING_ON && process.pid == RAW_CALL(SYS_getpid);
}

uint64_t process_ticks_without_counter(void);

static inline uint64_t process_ticks(void)
{
    return __builtin_expect(process.cycle_counter, 1) ? arch_counter()
                                                      : process_ticks_without_counter();
}

struct cpu_time process_cpu_time(void);

#endif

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

/* What a recording is for. HOOKLINE turns all but the last on; Dr.Hook's variables and the Open
 * FUSION Toolkit's markers may ask for less. */
struct purpose {
    bool files; /* a run folder, and with it samples if there are signals */
    bool timed;
    bool signals;
    bool quiet;
};

/* Only the thread that starts the recording writes it. */
struct process {
    _Atomic enum recording_state state;
    int pid;
    bool cycle_counter;
    bool under_valgrind;
    atomic_bool paused_before_start; /* by any thread; Dr.Hook's first call may start it later */
    struct purpose purpose;
    struct settings settings;
    struct arena arena;
    struct module_list modules;
    struct session session;
};

extern struct process process __attribute__((visibility("hidden")));

/* Starts the recording if it is due, and returns whether it is on. A signal handler may call it
 * once the state is decided. */
bool process_ensure_started(void);

/* The same, for a program that asks from inside. A recording that is on already stays as it is. */
bool process_start_for(struct purpose purpose);

/* Returns whether a reply of that size came in time. It is safe in a signal handler. */
bool process_ask_keeper(enum keeper_request request, void *reply, size_t bytes);

/* Has the keeper write all that it would if the process ended now. Returns the run folder, or NULL.
 */
const char *process_save_now(void);

/* One line, which ranks that have the same to say print only once. */
void process_warn_once_a_job(const char *message);

/* Fills PATH_MAX bytes. All files lie at fixed places from this library, so that an installation
 * can be moved. */
void process_path_from_library(char *path, const char *relative);

/* Where recording is off, makes an arena and finds a keeper that writes no files. Returns whether
 * this process has an arena. */
bool process_open_for_tracebacks(void);

/* Whether this is the recorded process, and not a child that vfork or clone made behind our back.
 */
static inline bool process_is_recorded(void)
{
    return process.state == RECORDING_ON && process.pid == RAW_CALL(SYS_getpid);
}

static inline bool process_takes_samples(void)
{
    return process.purpose.files && process.purpose.signals;
}

uint64_t process_ticks_without_counter(void);

static inline uint64_t process_ticks(void)
{
    return __builtin_expect(process.cycle_counter, 1) ? arch_counter()
                                                      : process_ticks_without_counter();
}

/* These are for a process that has an arena. */
static inline uint64_t process_pause_clock(void)
{
    return pause_clock_read(&process.arena.header->info);
}

static inline bool process_is_paused(void)
{
    return process_pause_clock() & PAUSE_BIT;
}

static inline uint64_t process_paused_ticks(uint64_t now)
{
    return pause_sum(process_pause_clock(), now);
}

struct cpu_time process_cpu_time(void);

#endif

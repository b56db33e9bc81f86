#include "runtime/debugger/holds.h"

#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <unistd.h>

#include "arch/clock.h"
#include "link/plumbing.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"
#include "runtime/debugger/tracer.h"
#include "runtime/endings/last_words.h"
#include "runtime/endings/libraries.h"
#include "runtime/signals/signal_set.h"

#define LOOK_INTERVAL_NS (50 * NS_PER_MS)

/* Fortran's crashes are exits from beneath one of these. */
static const char *const stopper_names[] = {
    "_gfortran_runtime_error",  "_gfortran_runtime_error_at",  "_gfortran_os_error_at",
    "_gfortran_generate_error", "_gfortran_error_stop_string", "_gfortran_error_stop_numeric",
    "for__issue_diagnostic"};

enum { STOPPER_COUNT = sizeof stopper_names / sizeof *stopper_names };

static struct function_extent stoppers[STOPPER_COUNT];
static bool expects_debugger;
static int awaiting_pid; /* ours, while a hold that the user asked for is still to come */

/* `hookline debug` knows these by name: it sets the first, and stops at the second. */
EXPORT volatile int hookline_internal_let_go;

EXPORT __attribute__((noinline)) void hookline_internal_hold_ends(void)
{
    hookline_internal_let_go = 0;
}

static _Atomic uint32_t *held(void)
{
    return (_Atomic uint32_t *)&process.arena.header->info.held;
}

static uint64_t requests_to_end(void)
{
    return signal_bit(SIGTERM) | signal_bit(SIGINT) | signal_bit(SIGHUP) | signal_bit(SIGQUIT) |
           signal_bit(SIGXCPU);
}

/* A tracer stops us as it attaches, so one that we can see has told us to continue. */
static void wait_until_let_go(void)
{
    uint64_t mask = signal_mask_change(SIG_UNBLOCK, requests_to_end());
    while (*held() && !hookline_internal_let_go && !tracer_is_debugger())
        clock_sleep(LOOK_INTERVAL_NS);
    *held() = HELD_NOT;
    signal_mask_change(SIG_SETMASK, mask);
    hookline_internal_hold_ends();
}

/* The keeper tells the user. Without one, nobody would know why the process stands still. */
static bool hold(enum process_hold where, enum keeper_request request)
{
    char agreed = 0;
    hookline_internal_let_go = 0;
    *held() = where;
    if (process_ask_keeper(request, &agreed, 1) && agreed)
        wait_until_let_go();
    *held() = HELD_NOT;
    return agreed;
}

void holds_prepare(void)
{
    const struct settings *settings = &process.settings;
    expects_debugger = (settings->awaiting_ranks || settings->debug_on_crash) &&
                       !plumbing_includes(program_invocation_short_name);
    for (size_t i = 0; expects_debugger && settings->debug_on_crash && i < STOPPER_COUNT; i++)
        stoppers[i] = libraries_find_function(stopper_names[i]);
}

bool holds_expect_debugger(void)
{
    return expects_debugger;
}

static bool is_system_command(void)
{
    char path[PATH_MAX] = "";
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
           fnmatch("?(/usr)/?(s)bin/*", path, FNM_EXTMATCH) == 0;
}

static void warn_if_no_rank_is_named(const struct process_info *info)
{
    int count = info->rank == NO_RANK ? 1 : info->rank_count;
    if (info->rank > 0 || !count || settings_await_any(&process.settings, 0, count - 1) ||
        (info->rank == NO_RANK && is_system_command()))
        return;
    char bytes[256];
    struct text text = {bytes, sizeof bytes, 0};
    text_add(&text, "--wait-for-debugger holds no rank of ");
    text_add_printable(&text, info->program);
    text_add(&text, ": its last is rank ");
    text_add_number(&text, (uint64_t)count - 1, 10);
    process_warn_once_a_job(bytes);
}

void holds_wait_at_start(void)
{
    const struct process_info *info = &process.arena.header->info;
    if (!expects_debugger || !process.settings.awaiting_ranks)
        return;
    int rank = info->rank == NO_RANK ? 0 : info->rank;
    if (!settings_await_any(&process.settings, rank, rank))
        warn_if_no_rank_is_named(info);
    else if (!hold(HELD_AT_START,
                   is_system_command() ? REQUEST_HOLD_COMMAND : REQUEST_HOLD_PROGRAM))
        awaiting_pid = process.pid;
}

void holds_wait_before_mpi(void)
{
    if (awaiting_pid != process.pid || !process_is_recorded())
        return;
    awaiting_pid = 0;
    hold(HELD_AT_START, REQUEST_HOLD);
}

bool holds_want_ending(const struct ending_item *ending)
{
    return expects_debugger && process.settings.debug_on_crash &&
           (ending_is_crash(ending) ||
            last_words_pass_through(&ending->stack, stoppers, STOPPER_COUNT));
}

void holds_wait_at_crash(int exit_signal)
{
    /* A debugger that is there already sees the crash itself. It would keep a SIGTRAP for its own.
     */
    if (!tracer_is_debugger())
        hold(signal_is_crash(exit_signal) && exit_signal != SIGTRAP ? HELD_AT_SIGNAL : HELD_AT_EXIT,
             REQUEST_HOLD);
}

bool holds_keep_crashed(void)
{
    return expects_debugger && process_is_recorded() && *held() > HELD_AT_START;
}

void holds_note_signal(int number)
{
    if (signal_bit(number) & requests_to_end() && holds_keep_crashed())
        *held() = HELD_NOT;
}

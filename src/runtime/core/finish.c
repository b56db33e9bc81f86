#include "runtime/core/finish.h"

#include <stdlib.h>
#include <unistd.h>

#include "arch/clock.h"
#include "link/keeper_link.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

#define KEEPER_PATIENCE_NS (3 * NS_PER_S)
/* A script runs thousands of small commands, which a stopped keeper must not hold up for long. */
#define BRIEF_PATIENCE_NS (250 * NS_PER_MS)

INTERPOSED(_exit)
INTERPOSED(quick_exit)

/* A batch system may kill the keeper as soon as we are gone, so wait until it has written. */
static void see_data_saved(const struct process_info *info)
{
    bool brief = !process_did_work(info);
    struct keeper_link link = keeper_connect(&process.session);
    char saved = 0;
    bool asked = keeper_send(link, REQUEST_END, NULL, 0);
    bool answered =
        asked && keeper_receive(link, &saved, 1, brief ? BRIEF_PATIENCE_NS : KEEPER_PATIENCE_NS);
    keeper_disconnect(link);
    if (saved || (brief && asked && !answered))
        return;
    arena_set_flag(&process.arena, PROCESS_KEEPER_LOST);
    own_record_write();
}

/* It is safe in a signal handler, from which programs call _exit. */
static void finish(int exit_code)
{
    static atomic_int finished_pid;
    if (!process_is_recorded() || atomic_exchange(&finished_pid, process.pid) == process.pid)
        return;
    struct process_info *info = &process.arena.header->info;
    threads_settle();
    info->cpu = process_cpu_time();
    info->seen = clock_moment(info->flags);
    info->exit_code = exit_code & 0xff;
    __atomic_store_n(&info->state, PROCESS_EXITED, __ATOMIC_RELEASE);
    see_data_saved(info);
}

static void finish_on_exit(int exit_code, void *unused)
{
    (void)unused;
    finish(exit_code);
}

/* Registered before main, it runs after the program's own handlers and destructors. */
void finish_install(void)
{
    on_exit(finish_on_exit, NULL);
}

EXPORT void _exit(int status)
{
    finish(status);
    next__exit()(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    finish(status);
    next__exit()(status);
    __builtin_unreachable();
}

EXPORT void quick_exit(int status)
{
    finish(status);
    next_quick_exit()(status);
    __builtin_unreachable();
}

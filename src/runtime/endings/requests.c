/* hookline_traceback and hookline_abort. Both work whether or not recording is on. */
#include <errno.h>
#include <hookline.h>
#include <stdio.h>
#include <stdlib.h>

#include "arch/clock.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"
#include "runtime/endings/endings.h"
#include "runtime/endings/last_words.h"
#include "runtime/endings/without_keeper.h"

#define TURN_PATIENCE_NS (30 * NS_PER_S)

static _Thread_local const char *abort_message;

const char *requests_abort_message(void)
{
    return abort_message;
}

static void ask_keeper_to_print(const struct ending_item *traceback)
{
    last_words_publish(STREAM_TRACEBACK, traceback);
    char printed = 0;
    if (!process_ask_keeper(REQUEST_TRACEBACK, &printed, 1) || !printed)
        own_traceback_print(traceback);
}

/* One thread at a time, so that tracebacks do not mix. The holder's pid makes a lock that was held
 * at a fork count as free in the child. */
static bool print_traceback(uint32_t flags, const char *message)
{
    static atomic_int busy;
    static struct ending_item traceback;
    int saved_errno = errno, pid = (int)RAW_CALL(SYS_getpid);
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + TURN_PATIENCE_NS;
    while (atomic_exchange(&busy, pid) == pid && clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(NS_PER_MS);
    process_ensure_started();
    bool possible = process_open_for_tracebacks();
    if (possible) {
        ucontext_t context;
        getcontext(&context);
        last_words_draft(&traceback, ENDING_TRACEBACK,
                         flags & ENDING_REGIONS_ONLY ? NULL : &context);
        traceback.flags |= flags;
        text_add(&(struct text){traceback.message, sizeof traceback.message, 0}, message);
        ask_keeper_to_print(&traceback);
    }
    busy = 0;
    errno = saved_errno;
    return possible;
}

void requests_print_stack_dump(void)
{
    print_traceback(ENDING_REGIONS_ONLY, "");
}

/* Each of these keeps its frame, which is where the printed stack begins. */
EXPORT void hookline_traceback(void)
{
    if (!print_traceback(0, ""))
        fputs("hookline: no traceback can be made in this process\n", stderr);
}

EXPORT void hookline_traceback_(void) __attribute__((alias("hookline_traceback")));

/* While recording, the abort is an ending like any other, and is told of once for the job. */
EXPORT void hookline_abort(const char *message)
{
    abort_message = message ? message : "";
    fflush(NULL);
    struct sigaction action = {0};
    sigaction(SIGABRT, NULL, &action);
    bool will_be_told = process_ensure_started() && process.purpose.signals &&
                        action.sa_handler != SIG_IGN && process.pid != 1;
    if (!will_be_told && !print_traceback(ENDING_ABORT_CALLED, abort_message))
        fprintf(stderr, "hookline: aborted: %s\n", abort_message);
    abort();
}

EXPORT void hookline_abort_(const char *message, uint32_t length)
{
    char copy[sizeof((struct ending_item){0}).message];
    while (length && message[length - 1] == ' ')
        length--;
    snprintf(copy, sizeof copy, "%.*s", (int)(length < sizeof copy ? length : sizeof copy),
             message);
    hookline_abort(copy);
}

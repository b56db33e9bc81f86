/* However the process ends, it records why and where, lets the keeper save and print that, and then
 * ends exactly as it would have. */
#ifndef HOOKLINE_RUNTIME_ENDINGS_H
#define HOOKLINE_RUNTIME_ENDINGS_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#include "format/ending.h"

/* Not for signal handlers. All the rest is safe in one. */
void endings_install(void);

/* Once, when the library loads. */
void exits_install(void);

/* Makes one more signal an ending, if the program leaves it at its default action. */
void fatal_signals_add(int number);

/* The open regions, in the Open FUSION Toolkit's layout. Not for signal handlers. */
void requests_print_stack_dump(void);

/* In a forked child. */
void endings_forget(void);

/* For the sample handler. While another thread ends the process, this one records its stack and
 * stands still, as it would have died at once. Returns false at any other time. */
bool endings_halt_if_asked(const ucontext_t *context);

/* For the sample handler. It does not return if the keeper has asked for the end. */
void endings_end_if_hung(const ucontext_t *context);

/* The rest is shared by the files of this folder. */

enum ending_manner {
    MANNER_ORDERLY, /* other threads go on, as exit lets them */
    MANNER_ABRUPT,  /* they would stop at once */
};

/* Returns whether this thread is the one to tell of the ending. Any other comes back only when that
 * one has finished, or has taken too long. */
bool ending_claim(enum ending_manner manner, const ucontext_t *context);
bool ending_is_claimed_by_this_thread(void);

/* The claimant completes its ending, sees it saved, and may then end the process. `ending` is a
 * draft from last_words_draft; `exit_signal` is 0 for an exit. */
void ending_conclude(struct ending_item *ending, int exit_code, int exit_signal);

/* fatal_signals.c */
void fatal_signals_install(void);

/* launcher_abort.c */
void launcher_abort_install(void);

/* requests.c: what hookline_abort was told on this thread, or NULL. */
const char *requests_abort_message(void);

#endif

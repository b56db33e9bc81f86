/* Holding a process for a debugger: at its start, or at its crash. */
#ifndef HOOKLINE_RUNTIME_HOLDS_H
#define HOOKLINE_RUNTIME_HOLDS_H

#include <stdbool.h>

#include "format/ending.h"

/* Whether the user has said that a debugger may come. It is decided before the keeper is joined. */
bool holds_expect_debugger(void);

/* Only these three are not for signal handlers. What is passed over at the start, as a script's
 * command or a helper, is held before MPI starts if it turns out to be a rank after all. */
void holds_prepare(void);
void holds_wait_at_start(void);
void holds_wait_before_mpi(void);

/* For the thread that has claimed the ending. `exit_signal` is 0 for an exit. */
bool holds_want_ending(const struct ending_item *ending);
void holds_wait_at_crash(int exit_signal);

bool holds_keep_crashed(void);

/* A signal that asks the process to end lets a crashed one do so. */
void holds_note_signal(int number);

#endif

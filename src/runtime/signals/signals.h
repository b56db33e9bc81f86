/* Hookline's signals, hidden from the program: it sees the actions, masks and alternate stacks that
 * it set. All of it is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_SIGNALS_H
#define HOOKLINE_RUNTIME_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Ignored by default, so one that outlives an exec is harmless; it never queues up; debuggers pass
 * it on in silence; and hardly any program uses it. */
#define SAMPLE_SIGNAL SIGURG

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Installs `handler`. From then on the program's action for that signal is only remembered. */
bool signal_take(int number, signal_handler *handler);
bool signal_is_taken(int number);

/* Runs the program's handler for a taken signal, as the kernel would. Returns false, having done
 * nothing, if its action is the default. */
bool signal_forward(int number, siginfo_t *info, void *context);

/* After the program has set an alternate stack that has no room for a sample. */
void signals_avoid_alternate_stacks(void);

/* The sample signal stays unblocked on a recorded thread, whatever the program believes. */
void sample_signal_unblock(void);
void sample_signal_inherit(bool blocked);
bool sample_signal_is_blocked(const ucontext_t *interrupted); /* NULL outside a handler */

/* For a sample signal that someone else sent while the program believes it blocked: blocks it for
 * real when the handler returns, and makes it pending again. The thread can take no more samples.
 */
void sample_signal_yield(siginfo_t *info, void *context);

/* A stack for our handlers, so that they need no room on the thread's. It may be NULL. */
char *signal_stack_create(void);
void signal_stack_install(char *stack);
void signal_stack_remove(void);

#endif

/* --trap-fpe. Libraries raise harmless exceptions as they start, so a trap beneath their start-up
 * functions is stepped over. That needs no wrappers, and works in linked programs too. */
#ifndef HOOKLINE_RUNTIME_FLOAT_TRAPS_H
#define HOOKLINE_RUNTIME_FLOAT_TRAPS_H

#include <signal.h>
#include <stdbool.h>

/* Exactly these TRAP_ kinds, on this thread, and so on all that it starts. Not for signal handlers.
 */
void float_traps_set(unsigned traps);

/* Whether that was done on this thread or one that it descends from. From then on, the traps are
 * the program's to change. */
extern _Thread_local bool float_traps_chosen;

/* For the handler of any signal. Returns true if it dealt with it, and the program goes on. */
bool float_traps_excuse(int number, const siginfo_t *info, ucontext_t *context);

#endif

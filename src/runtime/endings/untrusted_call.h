/* Calls code of a dying program, which may fault or hang. It is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_UNTRUSTED_CALL_H
#define HOOKLINE_RUNTIME_UNTRUSTED_CALL_H

/* Comes back within a second, whether or not the function has finished, or could be called. */
void untrusted_call(void (*function)(void *), void *argument);

#endif

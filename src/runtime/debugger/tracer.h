/* Who is attached to this process. It is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_TRACER_H
#define HOOKLINE_RUNTIME_TRACER_H

#include <stdbool.h>

/* False without a tracer, and for those that only watch, such as strace. */
bool tracer_is_debugger(void);

#endif

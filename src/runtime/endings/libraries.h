/* What glibc and the C++ runtime know of why the process is ending. */
#ifndef HOOKLINE_RUNTIME_LIBRARIES_H
#define HOOKLINE_RUNTIME_LIBRARIES_H

#include "runtime/endings/last_words.h"

/* These two are not for signal handlers. */
struct function_extent libraries_find_function(const char *name);
void libraries_find(void);

/* Adds the message of an abort, or the type and message of an uncaught exception. It is safe in a
 * signal handler. */
void libraries_describe(struct ending_item *ending);

#endif

/* I/O of threads that have no slot, as in a signal handler just before a thread's start or in a
 * destructor just after its end. It is summed by file alone. It is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_IO_STRAYS_H
#define HOOKLINE_RUNTIME_IO_STRAYS_H

#include "format/io.h"

/* NULL if there is no room. */
struct io_site *strays_find(uint64_t file, unsigned operation);

void strays_forget(void);

#endif

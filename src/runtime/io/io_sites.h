/* Finds the counters of one operation on one file from one call stack. It is safe in a signal
 * handler. */
#ifndef HOOKLINE_RUNTIME_IO_SITES_H
#define HOOKLINE_RUNTIME_IO_SITES_H

#include "runtime/core/thread.h"

/* NULL if the thread has no room for any. */
struct io_site *io_sites_find(struct thread *thread, uint64_t file, unsigned operation,
                              const struct call_site *call);

#endif

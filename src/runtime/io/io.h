/* What the stand-ins for I/O report to. All of it is safe in a signal handler and leaves errno
 * alone. Nothing is held during the program's call, so that may be cancelled or left by a jump. */
#ifndef HOOKLINE_RUNTIME_IO_H
#define HOOKLINE_RUNTIME_IO_H

#include "format/io.h"
#include "unwind/unwind.h"

struct io_call {
    uint64_t file; /* 0 if the call is not to be recorded */
    uint64_t started_ticks;
};

/* Or-ed to an operation whose end alone is seen. */
enum { IO_ASYNCHRONOUS = 0x100 };

struct io_call hookline_internal_io_begin(int descriptor);

/* The same, and forgets the descriptor. One that was never used is not looked up just for this. */
struct io_call hookline_internal_io_begin_close(int descriptor);

/* Only for a call with a file. A negative result moved no bytes. */
void hookline_internal_io_end(struct io_call call, unsigned operation, int64_t result,
                              const struct call_site *site);

/* Around a call that gives a descriptor, or a negative number. `path` may be NULL. */
uint64_t hookline_internal_io_opening(void);
void hookline_internal_io_opened(uint64_t started_ticks, int descriptor, const char *path,
                                 const struct call_site *site);

/* These descriptors, both included, may from now on stand for other files. */
void hookline_internal_io_forget(unsigned first, unsigned last);

bool hookline_internal_io_is_recorded(void);

/* In a forked child, since the names are in its parent's arena. */
void io_leave_parent(void);

#endif

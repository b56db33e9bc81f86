/* System calls and the cycle counter, without libc. All of it is safe in a signal handler. */
#ifndef HOOKLINE_ARCH_ARCH_H
#define HOOKLINE_ARCH_ARCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#include "arch/x86_64.h"
#else
#include "arch/aarch64.h"
#endif

/* Calls that are newer than the headers of Linux 4.18. Both architectures number them alike. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* RAW_CALL(SYS_close, fd) returns the kernel's result, which is -errno on failure. It leaves errno
 * alone, is no cancellation point, and passes by the tools that wrap libc. */
#define RAW_CALL(...) RAW_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RAW_CALL_PADDED(number, a, b, c, d, e, f, ...)                                             \
    arch_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool raw_call_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

#endif

/* Counts the calls of code that was compiled with -pg. All of it is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_CALLS_H
#define HOOKLINE_RUNTIME_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* `caller` and `callee` are return addresses. The first function touches no vector register, and
 * returns false if the second must follow. */
bool calls_count_known(uint64_t caller, uint64_t callee);
void calls_count_new(uint64_t caller, uint64_t callee);

/* Once the recording is on. It takes over the calls that came earlier. */
void calls_start(void);

/* In a forked child, before it lets go of its parent's arena. */
void calls_forget(void);

/* For libhookline-preload.so. After a dlclose, an address may come to mean another function. */
void hookline_internal_library_closed(void);

#endif

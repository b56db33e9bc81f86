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

void calls_leave_thread(void);

/* In a forked child, before it lets go of its parent's arena. */
void calls_forget(void);

/* The rest is for libhookline-preload.so. */

struct call_counting {
    const struct process_info *_Atomic recorded; /* NULL while there is no arena to count in */
    _Atomic uint64_t closings; /* after a dlclose, an address may come to mean another function */
};

extern struct call_counting hookline_internal_counting;

/* A copy from the thread's own table, which saves each call three loads in a row. A signal handler
 * may enlarge it at any time, so `mask` must be read first. */
struct arc_shortcut {
    uint64_t mask;
    const struct arc_index *index; /* or NULL */
};

extern _Thread_local struct arc_shortcut hookline_internal_shortcut;

#endif

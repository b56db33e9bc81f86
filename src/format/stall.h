/* What tells whether a thread has stopped making progress, and what it waits for. */
#ifndef HOOKLINE_FORMAT_STALL_H
#define HOOKLINE_FORMAT_STALL_H

#include <stdint.h>

/* The thread's own word. */
struct wait_position {
    uint64_t sync_ticks;    /* when its wait for a lock or a barrier began */
    uint64_t polling_ticks; /* since then it has only polled MPI, in vain; or 0 */
    uint32_t polling_site;
    uint32_t unused;
};

enum { MOST_AWAITED_MESSAGES = 64 };

/* What the MPI call in progress, or the loop of polls, has to see sent or received. */
struct awaited_messages {
    uint32_t count;
    uint32_t incomplete; /* it awaits more than these and the position's collective call */
    struct awaited_message {
        int32_t peer, tag;
        uint32_t sends;
    } messages[MOST_AWAITED_MESSAGES];
};

enum sleep_kind {
    SLEEP_UNKNOWN = 0,
    SLEEP_TIMED = 1,
    SLEEP_FOR_CHILD = 2,
    SLEEP_FOR_THREAD = 3,
    SLEEP_FOR_OUTSIDE = 4, /* such as a file, a pipe or a signal */
};

enum { HOLDER_ENDED = -1 };

/* The keeper's word. */
struct stillness {
    uint64_t since_ticks; /* it has not been on a core since; or 0 */
    uint32_t sleep;
    int32_t holder_tid;  /* of the mutex that it waits for; 0 if unknown */
    uint64_t busy_ticks; /* when it last waited for something else between two polls */
};

#endif

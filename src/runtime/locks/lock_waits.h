/* Waits for locks, and who held them. */
#ifndef HOOKLINE_RUNTIME_LOCK_WAITS_H
#define HOOKLINE_RUNTIME_LOCK_WAITS_H

#include "format/sync.h"

/* The lock that a thread has asked for. Only that thread uses it. */
struct lock_request {
    uint64_t ticks; /* 0 for a lock that it had last */
    const void *code;
    enum sync_kind kind;
    uint16_t holder_slot; /* when it asked */
    bool in_libc;         /* a signal handler's lock must leave this one's record alone */
};

#endif

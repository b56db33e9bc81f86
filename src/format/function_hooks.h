/* What the hooks of -finstrument-functions record of a thread. Their ticks are those of the
 * process's clock less all that it has been paused. */
#ifndef HOOKLINE_FORMAT_FUNCTION_HOOKS_H
#define HOOKLINE_FORMAT_FUNCTION_HOOKS_H

#include <stdint.h>

/* A function whose calls take less than that, on average over that many, is no longer timed. */
enum { TINY_FUNCTION_NS = 1000, TINY_FUNCTION_CALLS = 1 << 16 };

/* Totals are kept by function, so that recursion counts once. */
struct hooked_function {
    uint64_t frame;        /* of its first instruction */
    uint64_t total_ticks;  /* without the call that is open now */
    uint64_t opened_ticks; /* of the outermost open call */
    uint64_t timed_calls;  /* outermost ones */
    uint32_t open_calls;
    uint32_t is_tiny;
};

enum hooked_path_flag {
    PATH_SHARES_FRAME = 1 << 0, /* it is inlined into the same function as its parent */
    PATH_IN_RECURSION = 1 << 1, /* its stack is deeper than its place among the paths */
    PATH_DROPPED = 1 << 2,      /* for want of room, it stands for all paths to its call site */
};

/* The calls from one site, beneath one path. Path 0 is the root, and a parent precedes its
 * children. What a recursive call calls hangs beneath the outer call. */
struct hooked_path {
    uint64_t calls;
    uint64_t self_ticks;
    uint64_t hook_frame;   /* where the hook was called */
    uint64_t caller_frame; /* where the function that holds that place was called */
    uint32_t parent;
    uint32_t function;
    uint32_t stack; /* of its first call, in STREAM_HOOKED_STACKS */
    uint32_t flags;
};

struct hooks_position {
    uint64_t ticks; /* since when `path` has not been charged */
    uint64_t lost_calls;
    uint32_t path; /* the innermost open one that is timed */
    uint32_t unused;
};

/* Slot 0's STREAM_COMMAND holds two texts, each NUL-terminated, or nothing. */
enum { PATTERNS_INCLUDE, PATTERNS_EXCLUDE, PATTERN_LIST_COUNT };

#endif

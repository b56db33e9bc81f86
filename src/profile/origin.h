/* Where a profile came from, and so which kinds of figures it has. */
#ifndef HOOKLINE_PROFILE_ORIGIN_H
#define HOOKLINE_PROFILE_ORIGIN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* A figure of a kind that a profile does not hold reads as 0, and must be shown as absent. */
enum profile_holding {
    HOLDS_WALL_TIME = 1 << 0,   /* of each process */
    HOLDS_CPU_TIME = 1 << 1,    /* of each process */
    HOLDS_SYSTEM_TIME = 1 << 2, /* apart from user time */
    HOLDS_OFF_CPU_TIME = 1 << 3,
    HOLDS_FUNCTION_TIMES = 1 << 4, /* CPU time by function */
    HOLDS_SAMPLES = 1 << 5,        /* their number, and so the sampling error */
    HOLDS_LINES = 1 << 6,
    HOLDS_REGIONS = 1 << 7,    /* in wall time if that is held, and otherwise in CPU time */
    HOLDS_CALL_PATHS = 1 << 8, /* as measured; without it contexts are flat, or estimated */
    HOLDS_CALL_ARCS = 1 << 9,  /* counted calls between functions */
    HOLDS_EVENTS = 1 << 10,
    HOLDS_PEAK_MEMORY = 1 << 11,
    HOLDS_ENDINGS = 1 << 12,
    HOLDS_THREADS = 1 << 13,   /* apart from each other */
    HOLDS_ADDRESSES = 1 << 14, /* of code */
    HOLDS_RECORDING = 1 << 15, /* all else: MPI, waits, OpenMP, heap, I/O, timelines, source */
};

enum { HOLDING_COUNT = 16 };

/* By bit, as they are stored and appear in JSON. */
extern const char *const holding_names[HOLDING_COUNT];

struct origin_note {
    const char *text;
    bool is_loud;
};

/* A zeroed one is that of a run that Hookline recorded. */
struct profile_origin {
    const char *format; /* "drhook", "gmon" or "callgrind" */
    const char *tool;   /* "Dr.Hook", "gprof" or "callgrind" */
    uint32_t lacks;     /* of enum profile_holding */
    ARRAY(struct origin_note) notes;
};

#endif

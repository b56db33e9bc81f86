/* The list that --counters takes. Generic events and presets are known here. `hookline run` turns
 * any other name into NAME@TYPE@CONFIG@CONFIG1@WEIGHT@MODES, so that the runtime needs no library.
 */
#ifndef HOOKLINE_LINK_COUNTER_LIST_H
#define HOOKLINE_LINK_COUNTER_LIST_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#include "format/events.h"

#define COUNTERS_VARIABLE "HOOKLINE_COUNTERS"
#define COUNTER_SEPARATORS ", \t\r"

enum counter_mode { COUNT_USER = 1, COUNT_KERNEL = 2 };

struct counter_event {
    uint32_t type;
    uint32_t modes;
    uint64_t config, config1;
    uint64_t period; /* 0 lets the kernel choose */
};

struct generic_counter {
    const char *name;
    struct counter_event event;
};

/* It ends with one that has no name. */
extern const struct generic_counter generic_counters[];

struct counter {
    char name[COUNTER_NAME_BYTES];
    struct counter_event event;
    uint32_t weight;
    bool known;
};

struct counter_list {
    struct counter items[COUNTER_LIMIT];
    size_t count;
    bool too_long;
};

/* Appends what the list does not have yet. Not for signal handlers. */
void counter_list_add(struct counter_list *list, const char *text);

/* Opens it for a thread, or with 0 for the caller. It sends no signal, and its samples are struct
 * counter_sample. Returns a descriptor or -errno. It is safe in a signal handler. */
long counter_open(const struct counter_event *event, int tid);

struct counter_sample {
    struct perf_event_header header;
    uint64_t count, enabled_ns, running_ns; /* since it was opened */
    uint64_t register_abi, pc;              /* in user mode */
};

#endif

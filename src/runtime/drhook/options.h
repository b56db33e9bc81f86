/* Dr.Hook's environment. docs/drhook.md lists the variables. Not for signal handlers. */
#ifndef HOOKLINE_RUNTIME_DRHOOK_OPTIONS_H
#define HOOKLINE_RUNTIME_DRHOOK_OPTIONS_H

#include <stdbool.h>

#include "format/drhook.h"

/* Each is DR_HOOK_ and its name. Those that name a proc take -1 for all. */
struct hook_numbers {
    long silent, show_process_options, profile_proc;
    long profile_limit, timeline_mb; /* in thousandths */
    long trapfpe, trapfpe_invalid, trapfpe_divbyzero, trapfpe_overflow;
    long timeline, timeline_freq, timeline_thread, timeline_format, timeline_unitno;
    long use_lockfile, harakiri_timeout, allow_coredump, gencore, gencore_signal;
    long funcenter, funcexit, callpath_depth, callpath_indent, callpath_packed, calltrace;
    long strict_regions, watch_print_max;
    long dump_maps, dump_smaps, dump_meminfo, dump_buddyinfo;
};

struct hook_options {
    struct hook_numbers number;
    uint32_t keywords; /* of enum drhook_option */
    bool init_signals;
    uint64_t ignored_signals, caught_signals, restored_signals;
    const char *profile; /* or NULL */
    int proc;            /* the rank plus one */
};

enum hook_switch { HOOKS_UNSAID, HOOKS_OFF, HOOKS_ON };
enum hook_switch hook_switch_read(void);

/* The first proc says, in one line, what it could not read or will ignore. */
void hook_options_read(struct hook_options *options);

static inline bool hook_names_proc(const struct hook_options *options, long proc)
{
    return proc == -1 || proc == options->proc;
}

#endif

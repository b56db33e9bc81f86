#include "profile/origin.h"

const char *const holding_names[HOLDING_COUNT] = {
    "wall_time", "cpu_time", "system_time", "off_cpu_time", "function_times", "samples",
    "lines",     "regions",  "call_paths",  "call_arcs",    "events",         "peak_memory",
    "endings",   "threads",  "addresses",   "recording",
};

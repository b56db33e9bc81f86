#include "run/native_counters.h"

#ifdef HOOKLINE_HAS_LIBPFM

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stddef.h>

static __typeof__(pfm_get_os_event_encoding) *encode;

/* Only on demand: its tables are large, and every keeper would pay for loading them. */
const char *native_counters_obstacle(void)
{
    if (encode)
        return NULL;
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
    __typeof__(pfm_initialize) *initialize = library ? dlsym(library, "pfm_initialize") : NULL;
    if (initialize && initialize() == PFM_SUCCESS)
        encode = dlsym(library, "pfm_get_os_event_encoding");
    return encode ? NULL : "libpfm.so.4 cannot be loaded (Debian: libpfm4)";
}

bool native_counter_find(const char *name, struct native_counter *counter)
{
    struct perf_event_attr event = {.size = sizeof event};
    pfm_perf_encode_arg_t request = {.attr = &event, .size = sizeof request};
    if (native_counters_obstacle() ||
        encode(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS)
        return false;
    *counter = (struct native_counter){event.type, event.config, event.config1, !event.exclude_user,
                                       !event.exclude_kernel};
    return true;
}

#else

const char *native_counters_obstacle(void)
{
    return "this Hookline was built without libpfm4 (Debian: libpfm4-dev)";
}

bool native_counter_find(const char *name, struct native_counter *counter)
{
    (void)name;
    (void)counter;
    return false;
}

#endif

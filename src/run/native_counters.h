/* The processor's own names for events, through libpfm4. */
#ifndef HOOKLINE_RUN_NATIVE_COUNTERS_H
#define HOOKLINE_RUN_NATIVE_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

struct native_counter {
    uint32_t type;
    uint64_t config, config1;
    bool in_user_mode, in_kernel;
};

/* Why no native name can be found, or NULL. */
const char *native_counters_obstacle(void);

bool native_counter_find(const char *name, struct native_counter *counter);

#endif

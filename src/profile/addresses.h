/* Where each location lies, for formats that hold addresses and not names. */
#ifndef HOOKLINE_PROFILE_ADDRESSES_H
#define HOOKLINE_PROFILE_ADDRESSES_H

#include "profile/profile.h"

struct code_address {
    uint32_t module;  /* NONE for what is not code, and for Hookline's overhead */
    uint64_t address; /* link-time */
};

/* One for each location. The caller frees them. */
struct code_address *profile_addresses(const struct profile *profile);

#endif

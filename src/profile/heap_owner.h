/* Tells the program's blocks from those that a library keeps for itself. */
#ifndef HOOKLINE_PROFILE_HEAP_OWNER_H
#define HOOKLINE_PROFILE_HEAP_OWNER_H

#include "profile/profile.h"

/* Whether the program could have freed what was allocated in this context. */
bool heap_owner_is_program(const struct profile *profile, uint32_t context);

#endif

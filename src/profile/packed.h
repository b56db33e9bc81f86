/* Reading the tables of profile.db that hold packed arrays. */
#ifndef HOOKLINE_PROFILE_PACKED_H
#define HOOKLINE_PROFILE_PACKED_H

#include "profile/profile.h"

/* The items of all rows that the query gives for the process, if any; NULL if it gives none. */
void *profile_unpack(struct profile *profile, const char *query,
                     const struct profile_process *process, size_t item_bytes, size_t *count);

/* A profile that an earlier version wrote lacks some. */
bool profile_has_table(const struct profile *profile, const char *name);

bool profile_is_place(const struct profile *profile, const struct profile_process *process,
                      uint32_t context, uint32_t thread);

#endif

/* Tells the user's calls from those of libraries, wherever the linker has put their code. */
#ifndef HOOKLINE_PROFILE_USER_CODE_H
#define HOOKLINE_PROFILE_USER_CODE_H

#include "profile/profile.h"

/* Sets the `author` of every call. */
void user_code_mark(struct profile *profile);

static inline bool user_code_has(const struct profile *profile, uint32_t call)
{
    return profile->calls.items[call].author == AUTHOR_USER;
}

#endif

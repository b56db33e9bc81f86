/* Where in the user's own code a context lies. */
#ifndef HOOKLINE_PROFILE_USER_PLACE_H
#define HOOKLINE_PROFILE_USER_PLACE_H

#include "profile/profile.h"

struct user_place {
    uint32_t function; /* NONE if the context has no code at all */
    const char *file;
    uint32_t line;
    uint32_t caller; /* the next such function outwards, or NONE */
    uint32_t region; /* the function that is the innermost region, or NONE */
    bool is_users;   /* otherwise the stack has only libraries' code */
};

/* The innermost frame that is the user's own, and not of libc, MPI, a language's runtime or a file
 * library. With `named`, code without a name is passed over too. Failing that, the nearest thing.
 */
struct user_place user_place_of(const struct profile *profile, uint32_t context, bool named);

/* Sets function, file, line and region. */
void user_place_describe(json_t *row, const struct profile *profile, struct user_place place);

#endif

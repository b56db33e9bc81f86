/* Which functions or regions the user means by a name. */
#ifndef HOOKLINE_VIEWS_FUNCTION_MATCH_H
#define HOOKLINE_VIEWS_FUNCTION_MATCH_H

#include "profile/profile.h"

/* Takes the whole name if there is one; else the name after a module or class, in any case, as
 * Fortran has it; else any part. Returns a flag for each function, which the caller frees, or NULL
 * if none matches. */
bool *function_match(const struct profile *profile, const char *name);

#endif

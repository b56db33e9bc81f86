/* Shows all of Hookline's own code as one function. */
#ifndef HOOKLINE_PROFILE_OVERHEAD_H
#define HOOKLINE_PROFILE_OVERHEAD_H

#include "profile/profile.h"

/* A context that ends in our code, or in what libc does for us, comes to end in that function.
 * One that only passes through our code loses those frames. It must precede the tree of calls. */
void overhead_fold(struct profile *profile);

#endif

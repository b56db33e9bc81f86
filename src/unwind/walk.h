/* Follows the callers from the unwinder's registers, and leaves their frames in its trail. */
#ifndef HOOKLINE_UNWIND_WALK_H
#define HOOKLINE_UNWIND_WALK_H

#include "unwind/unwinder.h"

/* Returns whether it reached the root. */
bool walk_stack(struct unwinder *unwinder);

#endif

/* The routine behind a change of the figure that is judged. */
#ifndef HOOKLINE_COMPARE_BLAME_H
#define HOOKLINE_COMPARE_BLAME_H

#include "compare/change.h"

struct mover blame_find(const struct study *study, const struct change *judged);

/* Whether the routine accounts for enough of the change to be named for it. */
bool blame_is_fair(const struct study *study, const struct change *judged,
                   const struct mover *mover);

/* Such as "solve (work: 1.00 s to 1.50 s)". The caller frees it. */
char *blame_describe(const struct study *study, const struct mover *mover);

/* Such as "wall time". The caller frees it. */
char *blame_subject(const struct study *study);

/* The part of a change of wall time that no routine accounts for, if it is large; or else 0. */
double blame_unseen_s(const struct study *study, const struct change *judged);

/* The part that comes from more or less time without a core, if it is large; or else 0. */
double blame_starved_s(const struct study *study, const struct change *judged);

#endif

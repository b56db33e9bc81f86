/* The functions that -finstrument-functions has counted and timed. */
#ifndef HOOKLINE_VIEWS_HOOKS_H
#define HOOKLINE_VIEWS_HOOKS_H

#include "views/view.h"

extern const struct view hooks_view;

void notes_add_hooks(json_t *notes, const struct report *report);

/* GCC's flag that leaves out the tiny ones among the view's rows, as it must be typed in a shell.
 * Returns NULL if there are none with names; the caller frees it. */
char *hooks_exclusion_flag(const json_t *rows);

/* The name of a function that is not tiny, but that the flag would leave out too; or NULL. */
const char *hooks_exclusion_bystander(const json_t *rows);

#endif

/* What a reader must know about how the job was launched. */
#ifndef HOOKLINE_VIEWS_LAUNCH_NOTES_H
#define HOOKLINE_VIEWS_LAUNCH_NOTES_H

#include "views/notes.h"

/* The programs of the chosen ranks, such as "ocean + ice". Returns a new string. */
char *launch_name_programs(const struct report *report);

bool launch_has_several_programs(const struct report *report);

void notes_add_launch(json_t *notes, const struct report *report);

#endif

/* Where the hooks of a procedure go. */
#ifndef HOOKLINE_INSTRUMENT_PLACEMENT_H
#define HOOKLINE_INSTRUMENT_PLACEMENT_H

#include "instrument/edits.h"
#include "instrument/structure.h"
#include "instrument/styles.h"

/* Adds the procedure's edits, or adds none and returns the reason. */
const char *placement_plan(const struct source *source, const struct structure *structure,
                           const struct unit *unit, const struct style *style, edit_list *edits);

#endif

/* What other places say about a procedure: that it is pure, or runs on a device. */
#ifndef HOOKLINE_INSTRUMENT_RESTRICTIONS_H
#define HOOKLINE_INSTRUMENT_RESTRICTIONS_H

#include "instrument/files.h"
#include "instrument/structure.h"

/* The interfaces in other files, read only if a MODULE PROCEDURE needs them. Starts zeroed but for
 * `paths`. */
struct interfaces {
    const word_list *paths;
    bool are_read;
    void *pure, *impure;
};

/* Sets `is_pure`, `is_device` and `doubt` of the units. `others` may be NULL. */
void restrictions_apply(struct structure *structure, struct interfaces *others);

void interfaces_free(struct interfaces *interfaces);

#endif

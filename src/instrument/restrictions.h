/* What other parts of a file say about a procedure: that it is pure, or runs on a device. */
#ifndef HOOKLINE_INSTRUMENT_RESTRICTIONS_H
#define HOOKLINE_INSTRUMENT_RESTRICTIONS_H

#include "instrument/structure.h"

/* Sets `is_pure`, `is_device` and `doubt` of the units. */
void restrictions_apply(struct structure *structure);

#endif

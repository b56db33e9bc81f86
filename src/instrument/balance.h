/* Whether a procedure ends each region that it begins, on every way out. */
#ifndef HOOKLINE_INSTRUMENT_BALANCE_H
#define HOOKLINE_INSTRUMENT_BALANCE_H

#include "instrument/instrument.h"
#include "instrument/structure.h"

/* Adds a remark for each missing or mismatched hook. */
void balance_check(const struct unit *unit, struct outcome *outcome);

#endif

/* Times the few operations that most of the recording's cost is made of. */
#ifndef HOOKLINE_RUNTIME_UNIT_COSTS_H
#define HOOKLINE_RUNTIME_UNIT_COSTS_H

#include "format/overhead.h"

/* It takes some tens of microseconds at most. */
struct unit_costs unit_costs_measure(void);

#endif

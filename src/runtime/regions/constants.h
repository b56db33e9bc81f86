/* Which addresses hold text that can never change. */
#ifndef HOOKLINE_RUNTIME_CONSTANTS_H
#define HOOKLINE_RUNTIME_CONSTANTS_H

#include <stdbool.h>

/* Notes the read-only segments of the modules loaded at start; later ones may be unloaded again.
 * Not for signal handlers. */
void constants_find(void);

bool constants_hold(const void *address);

#endif

/* Writing to a module's data, which the loader may have made read-only. Not for signal handlers. */
#ifndef HOOKLINE_RUNTIME_SEALED_H
#define HOOKLINE_RUNTIME_SEALED_H

#include <stdbool.h>
#include <stddef.h>

/* Returns false, with nothing written, if `target` is in no module's data or cannot be unsealed. */
bool sealed_write(void *target, const void *source, size_t bytes);

#endif

/* How many cores this command may keep busy. */
#ifndef HOOKLINE_BASE_CORES_H
#define HOOKLINE_BASE_CORES_H

#include <stddef.h>

/* Those of its affinity mask, within the limit. */
size_t cores_usable(void);

/* 0 for none. */
void cores_set_limit(size_t most);

#endif

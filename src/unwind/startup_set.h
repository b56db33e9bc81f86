/* Tells which modules were loaded with the program. The loader never unloads those. */
#ifndef HOOKLINE_UNWIND_STARTUP_SET_H
#define HOOKLINE_UNWIND_STARTUP_SET_H

#include "unwind/link_map.h"

enum { STARTUP_NAME_LIMIT = 4096 };

struct startup_set {
    bool loader_seen, closed;
    uint32_t name_count;
    struct startup_name {
        uint64_t hash;
        bool loaded; /* otherwise it is only needed so far */
    } names[STARTUP_NAME_LIMIT];
};

/* Takes the links of the first namespace in their order. Such modules come first in it: all up to
 * the loader, and then each that an earlier one needs and that none of them provides. */
bool startup_set_admit(struct startup_set *set, struct memory *memory, const struct link *link,
                       uint64_t loader_base);

#endif

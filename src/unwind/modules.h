/* One thread's view of the address space: which module holds an address, in this unwinding. */
#ifndef HOOKLINE_UNWIND_MODULES_H
#define HOOKLINE_UNWIND_MODULES_H

#include "unwind/address_space.h"

enum { CONFIRMED_MODULES = 32 };

struct modules {
    struct address_space *space;
    struct memory *memory;
    bool contended; /* another thread was in the way, so an answer may have been missing */
    bool updated, rebuilt;
    uint32_t confirmed_count;
    uint32_t confirmed[CONFIRMED_MODULES]; /* serials found loaded in this unwinding */
    struct module found;
};

void modules_begin(struct modules *modules);

/* Brings in newly loaded modules, once an unwinding. Without any it takes no lock. */
void modules_update(struct modules *modules);

/* The module whose code holds `address`, or NULL; it lasts until the next call of any of these.
 * The first looks only at the modules known so far, and suits words that may be anything. */
const struct module *modules_find_known(struct modules *modules, uint64_t address);
const struct module *modules_find(struct modules *modules, uint64_t address);

/* Whether what was found earlier is still loaded. */
bool modules_confirm(struct modules *modules, uint32_t slot, uint32_t serial);

/* Fails if the module cannot be given its number just now. */
bool modules_frame(struct modules *modules, const struct module *module, uint64_t address,
                   uint64_t *frame);

#endif

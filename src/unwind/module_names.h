/* A module's absolute path and identity, and the number that stands for the two. */
#ifndef HOOKLINE_UNWIND_MODULE_NAMES_H
#define HOOKLINE_UNWIND_MODULE_NAMES_H

#include "unwind/address_space.h"

/* Asks the registrar unless the file was seen before. Fails if the module has just been unloaded.
 * The caller holds the lock. */
bool module_names_number(struct address_space *space, struct memory *memory,
                         const struct module *module, uint32_t *number);

#endif

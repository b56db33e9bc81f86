/* Keeps an address space's slots in step with the loader's lists. */
#ifndef HOOKLINE_UNWIND_MODULE_TABLE_H
#define HOOKLINE_UNWIND_MODULE_TABLE_H

#include "unwind/address_space.h"

/* Whether the same file is still loaded in the same place. It costs one system call. */
bool module_is_loaded(struct memory *memory, const struct module *module);

/* The caller of these two holds the lock. The first looks only at the end of each list, where the
 * loader adds modules; the second checks every module that could have been unloaded. */
void module_table_extend(struct address_space *space, struct memory *memory);
void module_table_rebuild(struct address_space *space, struct memory *memory);

/* The caller holds the lock. Returns whether the file is new. */
bool module_table_add_file(struct address_space *space, struct memory *memory,
                           const struct mapped_file *file);

#endif

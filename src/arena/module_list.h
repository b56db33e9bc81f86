/* Numbers the modules that an unwinder finds, in the arena. It is safe in a signal handler. */
#ifndef HOOKLINE_ARENA_MODULE_LIST_H
#define HOOKLINE_ARENA_MODULE_LIST_H

#include "arena/stream.h"
#include "unwind/unwind.h"

struct module_list {
    struct stream modules;
    struct stream paths;
    struct address_space *space;
    uint32_t slot_limit;
};

/* `pid` is 0 for the calling process. The list must not move afterwards. */
bool module_list_open(struct module_list *list, const struct arena *arena, uint32_t owner, int pid);
void module_list_close(struct module_list *list);

/* Its context is the list. */
module_registrar module_list_add;

#endif

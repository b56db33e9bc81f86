#include "arena/module_list.h"

#include <string.h>

uint32_t module_list_add(void *context, const char *path, const struct module_identity *identity)
{
    struct module_list *list = context;
    struct module_item item = {.identity = *identity};
    if (list->modules.count >= FRAME_MODULE_LIMIT ||
        !stream_append_text(&list->paths, path, strlen(path), NEED_ESSENTIAL, &item.path) ||
        !stream_append(&list->modules, &item, 1, NEED_ESSENTIAL))
        return FRAME_MODULE_LIMIT;
    return list->modules.count - 1;
}

/* A tight ulimit -v has no room for thousands of libraries, nor for a table of them. */
static uint32_t affordable_slots(void)
{
    enum { LEAST_SLOTS = 256, LIMIT_BYTES_A_SLOT = 256 * 1024 };
    uint64_t slots = address_limit_bytes() / LIMIT_BYTES_A_SLOT;
    return slots < LEAST_SLOTS    ? LEAST_SLOTS
           : slots < MODULE_SLOTS ? (uint32_t)slots
                                  : MODULE_SLOTS;
}

bool module_list_open(struct module_list *list, const struct arena *arena, uint32_t owner, int pid)
{
    *list = (struct module_list){
        .modules = stream_open(arena, STREAM_MODULES, owner, sizeof(struct module_item)),
        .paths = stream_open(arena, STREAM_TEXT, owner, 1),
        .slot_limit = affordable_slots(),
    };
    list->space = pages_alloc(address_space_bytes(list->slot_limit));
    if (list->space)
        address_space_init(list->space, list->slot_limit, pid, &arena->header->anchors,
                           module_list_add, list);
    return list->space;
}

void module_list_close(struct module_list *list)
{
    pages_free(list->space, address_space_bytes(list->slot_limit));
    list->space = NULL;
}

#include "merge/translation.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

struct module_map translation_modules(struct contexts *contexts, const struct image_owner *owner)
{
    struct module_map map = {.count = owner->streams[STREAM_MODULES].count};
    map.merged = alloc_zeroed(map.count, sizeof *map.merged);
    for (size_t i = 0; i < map.count; i++) {
        const struct module_item *module = image_item(owner, STREAM_MODULES, i);
        const char *path = image_text(owner, module->path);
        map.merged[i].number = LOCATION_MARKER;
        if (!path)
            continue;
        uint32_t number = contexts_module(contexts, path, &module->identity);
        const struct merged_module *known = &contexts->modules.items[number];
        map.merged[i] = (struct mapped_module){
            number, known->role, !strcmp(file_base_name(path), HOOKLINE_PRELOAD_LIBRARY),
            known->is_loader};
    }
    return map;
}

enum module_role translation_role(const struct module_map *modules, uint64_t frame)
{
    return frame && frame_module(frame) < modules->count ? modules->merged[frame_module(frame)].role
                                                         : ROLE_NONE;
}

bool translation_is_stand_in(const struct module_map *modules, uint64_t frame)
{
    return frame_module(frame) < modules->count &&
           modules->merged[frame_module(frame)].has_stand_ins;
}

bool translation_is_loader(const struct module_map *modules, uint64_t frame)
{
    return frame_module(frame) < modules->count && modules->merged[frame_module(frame)].is_loader;
}

void translation_add_cost(const struct translation *translation, uint32_t context,
                          enum metric metric, uint64_t value)
{
    if (!value || context == ROOT_CONTEXT)
        return;
    __auto_type costs = &translation->costs->costs;
    struct cost *added = /* a call for each would take longer than all the rest */
        costs->count < costs->capacity ? &costs->items[costs->count++] : ARRAY_ADD(costs);
    *added = (struct cost){context, translation->slot_number, (uint16_t)metric, value};
}

uint32_t translation_context(const struct translation *translation,
                             const struct module_map *modules, uint32_t parent, uint64_t frame)
{
    uint32_t module = frame_module(frame);
    uint64_t address = frame_address(frame);
    if (module == FRAME_MODULE_REGION)
        return address < translation->region_count ? translation->region_map[address] : parent;
    if (module == FRAME_MODULE_MPI)
        return contexts_call(translation->contexts, parent,
                             image_mpi_name(translation->slot, address).text);
    if (module == FRAME_MODULE_MARKER && address <= MARKER_DROPPED)
        return contexts_marker(translation->contexts, parent, (enum frame_marker)address);
    if (module >= modules->count || modules->merged[module].number == LOCATION_MARKER)
        return contexts_marker(translation->contexts, parent, MARKER_UNKNOWN_CODE);
    return contexts_code(translation->contexts, parent, modules->merged[module].number, address);
}

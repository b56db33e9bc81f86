#include "merge/call_rows.h"

static struct arc_end end_of(struct contexts *contexts, const struct module_map *modules,
                             uint64_t frame, enum arc_role role)
{
    uint32_t module = frame_module(frame);
    if (module >= modules->count || modules->merged[module].number == LOCATION_MARKER)
        return (struct arc_end){.location = NO_LOCATION};
    uint32_t merged = modules->merged[module].number;
    uint64_t address = frame_address(frame);
    uint32_t location = pair_number(&contexts->locations, merged, address);
    ARRAY_EXTEND(&contexts->arc_roles, (size_t)location + 1);
    contexts->arc_roles.items[location] |= role;
    return (struct arc_end){address, merged, location};
}

static void add_arcs(const struct translation *translation, const struct module_map *modules,
                     const struct image_owner *owner)
{
    const struct call_arc_item *item;
    for (size_t i = 0; (item = image_item(owner, STREAM_CALL_ARCS, i)); i++)
        if (item->count && item->source < CALL_SOURCE_COUNT)
            *ARRAY_ADD(&translation->costs->arcs) = (struct stored_arc){
                .caller = end_of(translation->contexts, modules, item->caller, ARC_CALLER),
                .callee = end_of(translation->contexts, modules, item->callee, ARC_CALLEE),
                .count = item->count,
                .thread = translation->slot_number,
                .source = item->source};
}

void call_rows_add_thread(const struct translation *translation, const struct module_map *modules)
{
    add_arcs(translation, modules, translation->slot);
    if (translation->slot_number == 0) /* it stands for the threads that had no slot */
        add_arcs(translation, modules, &translation->image->process);
}

void call_rows_write(struct database *database, struct process_costs *costs,
                     const thread_numbers *threads, size_t id)
{
    ARRAY_EACH (arc, &costs->arcs)
        arc->thread = threads->items[arc->thread].number;
    if (costs->arcs.count)
        DATABASE_INSERT(database, "call_arcs", NUMBER(id), PACKED(&costs->arcs));
}

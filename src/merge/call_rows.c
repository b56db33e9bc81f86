#include "merge/call_rows.h"

static struct arc_end end_of(struct contexts *contexts, const struct module_map *modules,
                             uint64_t frame)
{
    uint32_t module = frame_module(frame);
    if (module >= modules->count || modules->merged[module].number == LOCATION_MARKER)
        return (struct arc_end){.location = NO_LOCATION};
    uint32_t merged = modules->merged[module].number;
    uint64_t address = frame_address(frame);
    return (struct arc_end){address, merged, pair_number(&contexts->locations, merged, address)};
}

void call_rows_add_arc(const struct translation *translation, const struct module_map *modules,
                       const struct call_arc_item *item)
{
    struct contexts *contexts = translation->contexts;
    if (!item->count || item->source >= CALL_SOURCE_COUNT)
        return;
    struct stored_arc arc = {.caller = end_of(contexts, modules, item->caller),
                             .callee = end_of(contexts, modules, item->callee),
                             .count = item->count,
                             .thread = translation->slot_number,
                             .source = item->source};
    ARRAY_PUSH(&translation->costs->arcs, arc);
    if (arc.callee.location != NO_LOCATION)
        contexts_mark_callee(contexts, arc.callee.location);
}

static void add_arcs(const struct translation *translation, const struct module_map *modules,
                     const struct image_owner *owner)
{
    const struct call_arc_item *item;
    for (size_t i = 0; (item = image_item(owner, STREAM_CALL_ARCS, i)); i++)
        call_rows_add_arc(translation, modules, item);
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

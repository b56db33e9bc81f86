/* Growing a thread's tree of regions, and the tables that lead into it. */
#include <string.h>

#include "format/hash.h"
#include "runtime/core/process.h"
#include "runtime/regions/constants.h"
#include "runtime/regions/regions.h"

enum {
    FIRST_POINTER_COUNT = 512,
    DEPTH_LIMIT = 1 << 20,
    STEPS_AT_FIRST = 80,
    STEPS_AT_MOST = 4096
};

static struct region_step **alloc_pointers(size_t count, enum arena_need need)
{
    return arena_private_alloc(&process.arena, count * sizeof(void *), need);
}

static void free_pointers(struct region_step **pointers, size_t count)
{
    arena_private_free(&process.arena, pointers, count * sizeof(void *));
}

/* The root stands for "no prediction": it matches no call. */
static struct region_step step_to(struct regions *regions, const struct known_name *name)
{
    return (struct region_step){.text = name->text,
                                .length = name->length,
                                .name_offset = name->offset,
                                .copy_offset = region_offset_of(regions, name->text),
                                .copy_length = name->length,
                                .after_begin = &regions->root,
                                .after_end = &regions->root};
}

bool region_tree_open(struct regions *regions, uint32_t slot, struct thread_item *item)
{
    if (regions->item) /* it has failed before */
        return false;
    regions->item = item;
    regions->base = (char *)process.arena.header;
    regions->node_stream =
        stream_open(&process.arena, STREAM_REGIONS, slot, sizeof(struct region_node));
    regions->graft_stream =
        stream_open(&process.arena, STREAM_REGION_GRAFTS, slot, sizeof(struct region_graft));
    const struct region_node first[] = {{0}, {.name = REGION_DROPPED}};
    struct region_node *nodes = stream_append(&regions->node_stream, first, 2, NEED_ESSENTIAL);
    if (!nodes || !region_names_open(regions, slot))
        return false;
    regions->dropped = step_to(regions, &regions->dropped_name);
    regions->dropped.parent = regions->dropped.node = REGION_DROPPED;
    regions->dropped.node_offset = region_offset_of(regions, &nodes[REGION_DROPPED]);
    regions->root = step_to(regions, &regions->dropped_name);
    regions->root.copy_length = 0;

    regions->root.node_offset = region_offset_of(regions, nodes);
    regions->expected = &regions->root.after_begin;

    regions->top = regions->stack = alloc_pointers(FIRST_POINTER_COUNT, NEED_ESSENTIAL);
    if (!regions->stack)
        return false;
    regions->last = regions->stack + FIRST_POINTER_COUNT - 1;
    *regions->top = &regions->root;
    return true;
}

bool region_stack_grow(struct regions *regions)
{
    size_t count = (size_t)(regions->last - regions->stack) + 1;
    struct region_step **old = regions->stack;
    struct region_step **stack = count < DEPTH_LIMIT ? alloc_pointers(2 * count, NEED_NAMES) : NULL;
    if (!stack)
        return false;
    regions->stack = memcpy(stack, old, count * sizeof(void *));
    regions->top = stack + count - 1;
    regions->last = stack + 2 * count - 1;
    free_pointers(old, count);
    return true;
}

/* The slot of the step that is like `wanted`, or the free one where it would go. */
static struct region_step **find_slot(const struct regions *regions, const struct step_table *table,
                                      const struct region_step *wanted)
{
    bool by_name = table == &regions->by_name;
    for (size_t at = hash_word((uint64_t)wanted->parent << 32,
                               by_name ? wanted->name_offset : (uintptr_t)wanted->text) *
                         0x9e3779b9 >>
                     24;
         ; at++) {
        struct region_step **slot = &table->slots[at & table->mask], *step = *slot;
        if (!step || (step->parent == wanted->parent &&
                      (by_name ? step->name_offset == wanted->name_offset
                               : step->text == wanted->text && step->length == wanted->length)))
            return slot;
    }
}

static struct region_step *find_step(const struct regions *regions, const struct step_table *table,
                                     const struct region_step *wanted)
{
    return table->slots ? *find_slot(regions, table, wanted) : NULL;
}

static bool make_room_in(const struct regions *regions, struct step_table *table)
{
    struct step_table old = *table;
    size_t old_size = old.slots ? old.mask + 1 : 0;
    if (2 * (old.count + 1) <= old_size)
        return true;
    size_t size = old.slots ? 2 * old_size : FIRST_POINTER_COUNT;
    struct region_step **slots = alloc_pointers(size, NEED_DETAIL);
    if (!slots)
        return false;
    *table = (struct step_table){slots, old.count, size - 1};
    for (size_t i = 0; i < old_size; i++)
        if (old.slots[i])
            *find_slot(regions, table, old.slots[i]) = old.slots[i];
    free_pointers(old.slots, old_size);
    return true;
}

static void enter_in(const struct regions *regions, struct step_table *table,
                     struct region_step *step)
{
    *find_slot(regions, table, step) = step;
    table->count++;
}

/* Steps lie in the order in which they were first taken, which the processor's prefetch follows. */
static bool make_room_for_step(struct regions *regions, enum arena_need need)
{
    if (regions->spare_steps != regions->spare_steps_end)
        return true;
    size_t count = STEPS_AT_FIRST + regions->node_stream.count;
    count = count < STEPS_AT_MOST ? count : STEPS_AT_MOST;
    if (need != NEED_DETAIL)
        count = STEPS_AT_FIRST;
    struct region_step *steps = arena_private_alloc(&process.arena, count * sizeof *steps, need);
    if (steps) {
        regions->spare_steps = steps;
        regions->spare_steps_end = steps + count;
    }
    return steps;
}

static struct region_step *keep_step(struct regions *regions, const struct region_step *step)
{
    *regions->spare_steps = *step;
    return regions->spare_steps++;
}

/* Each ancestor of the innermost node is open, though not all that is open is an ancestor. */
static const struct region_step *find_ancestor(const struct regions *regions, uint32_t name_offset)
{
    uint32_t wanted = (*regions->top)->node;
    for (struct region_step **open = regions->top; open > regions->stack; open--) {
        if ((*open)->node != wanted)
            continue;
        if ((*open)->name_offset == name_offset)
            return *open;
        wanted = region_node_of(regions, *open)->parent;
    }
    return NULL;
}

static bool add_node(struct regions *regions, const struct known_name *name, enum arena_need need,
                     struct region_step *step)
{
    const struct region_node node = {.parent = step->parent, .name = name->index};
    const struct region_node *added = stream_append(&regions->node_stream, &node, 1, need);
    if (added) {
        step->node = regions->node_stream.count - 1;
        step->node_offset = region_offset_of(regions, added);
    }
    return added;
}

static bool find_node(struct regions *regions, const struct known_name *name,
                      const struct region_step *namesake, struct region_step *step)
{
    if (!namesake && region_name_at(regions, name->offset)->open_calls)
        namesake = find_ancestor(regions, name->offset);
    if (!namesake)
        return add_node(regions, name, NEED_DETAIL, step);
    step->node = namesake->node;
    step->node_offset = namesake->node_offset;
    return true;
}

/* Without room for its context, a call is still counted and timed under its name. */
static struct region_step *dropped_step(struct regions *regions, struct known_name *name)
{
    struct region_step step = step_to(regions, name);
    step.parent = REGION_DROPPED;
    if (!name->dropped_step && name != &regions->dropped_name &&
        make_room_for_step(regions, NEED_NAMES) && add_node(regions, name, NEED_NAMES, &step))
        name->dropped_step = keep_step(regions, &step);
    return name->dropped_step ? name->dropped_step : &regions->dropped;
}

struct region_step *region_tree_step(struct regions *regions, const char *text, uint32_t length)
{
    struct region_step step = {.text = text, .length = length, .parent = (*regions->top)->node};
    struct region_step *found = find_step(regions, &regions->by_address, &step);
    if (found)
        return found;
    struct known_name *name = region_names_find(regions, text, length);
    step = step_to(regions, name);
    step.parent = (*regions->top)->node;
    found = find_step(regions, &regions->by_name, &step);
    /* Fortran codes build names in reused buffers, so only a constant is known by its address. */
    bool constant = constants_hold(text);
    if (found && !constant)
        return found;
    if (name == &regions->dropped_name || !make_room_for_step(regions, NEED_DETAIL) ||
        !make_room_in(regions, &regions->by_name) || !make_room_in(regions, &regions->by_address) ||
        !find_node(regions, name, found, &step))
        return found ? found : dropped_step(regions, name);

    struct region_step *kept = keep_step(regions, &step);
    if (!found)
        enter_in(regions, &regions->by_name, kept);
    if (constant) {
        kept->text = text;
        kept->length = length;
        enter_in(regions, &regions->by_address, kept);
    }
    return kept;
}

/* A copy of the root. It is found by the root's own text, which no call gives. */
static struct region_step *graft_step(struct regions *regions, uint32_t starter_slot,
                                      uint32_t starter_node)
{
    struct region_step step = regions->root;
    step.parent = starter_node;
    step.length = starter_slot;
    struct region_step *found = find_step(regions, &regions->by_address, &step);
    if (found)
        return found;
    step.parent = 0;
    if (!make_room_for_step(regions, NEED_DETAIL) || !make_room_in(regions, &regions->by_address) ||
        !add_node(regions, &(struct known_name){0}, NEED_DETAIL, &step))
        return &regions->root;
    stream_append(&regions->graft_stream,
                  &(struct region_graft){step.node, starter_slot, starter_node}, 1, NEED_NAMES);
    step.parent = starter_node;
    step.after_begin = &regions->root;
    found = keep_step(regions, &step);
    enter_in(regions, &regions->by_address, found);
    return found;
}

uint32_t regions_graft(struct regions *regions, uint32_t slot, struct thread_item *item,
                       uint32_t starter_slot, uint32_t starter_node)
{
    if (!regions->stack && (!starter_node || !region_tree_open(regions, slot, item)))
        return 0;
    if (regions->top == regions->stack) {
        *regions->top =
            starter_node ? graft_step(regions, starter_slot, starter_node) : &regions->root;
        regions->expected = &(*regions->top)->after_begin;
        item->region = (*regions->top)->node;
    }
    return (*regions->stack)->node;
}

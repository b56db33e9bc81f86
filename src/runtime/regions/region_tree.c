/* Growing a thread's tree of regions, and the tables that lead into it. */
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/regions/constants.h"
#include "runtime/regions/regions.h"

enum { FIRST_ENTRY_COUNT = 128, DEPTH_LIMIT = 1 << 18 };

static struct region_step *alloc_steps(size_t count, enum arena_need need)
{
    return arena_private_alloc(&process.arena, count * sizeof(struct region_step), need);
}

static void free_steps(struct region_step *steps, size_t count)
{
    arena_private_free(&process.arena, steps, count * sizeof *steps);
}

bool region_tree_open(struct regions *regions, uint32_t slot, struct thread_item *item)
{
    if (regions->item) /* it has failed before */
        return false;
    regions->item = item;
    regions->base = (char *)process.arena.header;
    regions->node_stream =
        stream_open(&process.arena, STREAM_REGIONS, slot, sizeof(struct region_node));
    const struct region_node first[] = {{0}, {.name = REGION_DROPPED}};
    struct region_node *nodes = stream_append(&regions->node_stream, first, 2, NEED_ESSENTIAL);
    regions->steps = alloc_steps(FIRST_ENTRY_COUNT, NEED_ESSENTIAL);
    regions->step_mask = FIRST_ENTRY_COUNT - 1;
    if (!nodes || !regions->steps || !region_names_open(regions, slot))
        return false;
    regions->dropped_name.dropped_node = REGION_DROPPED;
    regions->dropped_name.dropped_node_offset = region_offset_of(regions, &nodes[REGION_DROPPED]);

    regions->top = regions->stack = alloc_steps(FIRST_ENTRY_COUNT, NEED_ESSENTIAL);
    if (!regions->stack)
        return false;
    regions->last = regions->stack + FIRST_ENTRY_COUNT - 1;
    regions->top->node_offset = region_offset_of(regions, nodes);
    return true;
}

bool region_stack_grow(struct regions *regions)
{
    size_t count = (size_t)(regions->last - regions->stack) + 1;
    struct region_step *stack = count < DEPTH_LIMIT ? alloc_steps(2 * count, NEED_NAMES) : NULL;
    if (!stack)
        return false;
    struct region_step *old = regions->stack;
    regions->stack = memcpy(stack, old, count * sizeof *stack);
    regions->top = stack + count - 1;
    regions->last = stack + 2 * count - 1;
    free_steps(old, count);
    return true;
}

/* A quarter full at most: a second probe is a mispredicted branch on the hot path. */
static bool make_room_for_step(struct regions *regions)
{
    size_t count = regions->step_mask + 1;
    if (4 * (regions->step_count + 1) <= count)
        return true;
    struct region_step *steps = alloc_steps(2 * count, NEED_DETAIL);
    if (!steps)
        return 4 * (regions->step_count + 1) <= 3 * count;
    struct region_step *old = regions->steps;
    regions->steps = steps;
    regions->step_mask = 2 * count - 1;
    for (const struct region_step *step = old; step < old + count; step++)
        if (step->text)
            *region_steps_find(regions, step->parent, step->text, step->length) = *step;
    free_steps(old, count);
    return true;
}

static void remember_step(struct regions *regions, struct region_step step)
{
    *region_steps_find(regions, step.parent, step.text, step.length) = step;
    regions->step_count++;
}

/* Each ancestor of the innermost node is open, though not all that is open is an ancestor. */
static const struct region_step *find_ancestor(const struct regions *regions, uint32_t name_offset)
{
    uint32_t wanted = regions->top->node;
    for (const struct region_step *open = regions->top; open > regions->stack; open--) {
        if (open->node != wanted)
            continue;
        if (open->name_offset == name_offset)
            return open;
        wanted = region_node_at(regions, open->node_offset)->parent;
    }
    return NULL;
}

static bool add_node(struct regions *regions, struct region_node node, enum arena_need need,
                     uint32_t *index, uint32_t *offset)
{
    const struct region_node *added = stream_append(&regions->node_stream, &node, 1, need);
    if (added) {
        *index = regions->node_stream.count - 1;
        *offset = region_offset_of(regions, added);
    }
    return added;
}

static bool find_node(struct regions *regions, const struct known_name *name,
                      struct region_step *step)
{
    const struct region_step *outer_call = region_name_at(regions, name->offset)->open_calls
                                               ? find_ancestor(regions, name->offset)
                                               : NULL;
    if (!outer_call)
        return add_node(regions, (struct region_node){.parent = step->parent, .name = name->index},
                        NEED_DETAIL, &step->node, &step->node_offset);
    step->node = outer_call->node;
    step->node_offset = outer_call->node_offset;
    return true;
}

/* Without room for its context, a call is still counted and timed under its name. */
static void use_dropped_node(struct regions *regions, struct known_name *name,
                             struct region_step *step)
{
    if (!name->dropped_node &&
        !add_node(regions, (struct region_node){.parent = REGION_DROPPED, .name = name->index},
                  NEED_NAMES, &name->dropped_node, &name->dropped_node_offset))
        name = &regions->dropped_name;
    step->node = name->dropped_node;
    step->node_offset = name->dropped_node_offset;
}

struct region_step region_tree_step(struct regions *regions, const char *text, uint32_t length)
{
    struct known_name *name = region_names_find(regions, text, length);
    uint32_t parent = regions->top->node;
    struct region_step step = *region_steps_find(regions, parent, name->text, name->length);
    if (!step.text) {
        step = (struct region_step){name->text, name->length, parent, .name_offset = name->offset};
        if (name == &regions->dropped_name || !make_room_for_step(regions) ||
            !find_node(regions, name, &step)) {
            use_dropped_node(regions, name, &step);
            return step;
        }
        remember_step(regions, step);
    }
    /* Fortran codes build names in reused buffers, so only a constant is known by its address. */
    if (constants_hold(text) && make_room_for_step(regions) &&
        !region_steps_find(regions, parent, text, length)->text) {
        step.text = text;
        step.length = length;
        remember_step(regions, step);
    }
    return step;
}

#include "arena/sample_tree.h"

#include "format/hash.h"

/* Offsets are half the size of pointers; 0 marks a free slot. */
struct sample_slot {
    uint32_t offset;
    uint32_t index;
};

enum { FIRST_SLOT_COUNT = 512 };

static struct sample_node *node_in(const struct sample_tree *tree, struct sample_slot slot)
{
    return (struct sample_node *)((char *)tree->nodes.arena->header + slot.offset);
}

static struct sample_slot *find_slot(const struct sample_tree *tree, uint32_t parent,
                                     uint64_t frame)
{
    for (size_t at = hash_pair(frame, parent);; at++) {
        struct sample_slot *slot = &tree->slots[at & (tree->slot_count - 1)];
        if (!slot->offset)
            return slot;
        const struct sample_node *node = node_in(tree, *slot);
        if (node->frame == frame && node->parent == parent)
            return slot;
    }
}

static bool grow_slots(struct sample_tree *tree)
{
    struct sample_slot *old = tree->slots;
    size_t old_count = tree->slot_count;
    size_t count = old ? 2 * old_count : FIRST_SLOT_COUNT;
    struct sample_slot *slots =
        arena_private_alloc(tree->nodes.arena, count * sizeof *slots, NEED_DETAIL);
    if (!slots)
        return false;
    tree->slots = slots;
    tree->slot_count = count;
    for (size_t i = 0; old && i < old_count; i++) {
        if (!old[i].offset)
            continue;
        const struct sample_node *node = node_in(tree, old[i]);
        *find_slot(tree, node->parent, node->frame) = old[i];
    }
    arena_private_free(tree->nodes.arena, old, old_count * sizeof *old);
    return true;
}

bool sample_tree_open(struct sample_tree *tree, const struct arena *arena, enum stream_kind kind,
                      uint32_t owner)
{
    *tree = (struct sample_tree){.nodes = stream_open(arena, kind, owner, sizeof *tree->dropped)};
    const struct sample_node first[] = {{0}, {.frame = frame_marker(MARKER_DROPPED)}};
    struct sample_node *nodes = stream_append(&tree->nodes, first, 2, NEED_ESSENTIAL);
    if (nodes)
        tree->dropped = &nodes[SAMPLE_NODE_DROPPED];
    return nodes;
}

void sample_tree_close(struct sample_tree *tree)
{
    pages_free(tree->slots, tree->slot_count * sizeof *tree->slots);
    *tree = (struct sample_tree){0};
}

/* Moves `at` to its child for `frame`. Returns false if that is new and finds no room. */
static bool descend(struct sample_tree *tree, struct sample_slot *at, uint64_t frame)
{
    bool crowded = 2 * (size_t)tree->nodes.count >= tree->slot_count && !grow_slots(tree);
    struct sample_slot *slot = tree->slots ? find_slot(tree, at->index, frame) : NULL;
    if (!slot || (crowded && !slot->offset))
        return false;
    if (!slot->offset) {
        const struct sample_node child = {.frame = frame, .parent = at->index};
        const char *node = stream_append(&tree->nodes, &child, 1, NEED_DETAIL);
        if (!node)
            return false;
        slot->offset = (uint32_t)(node - (const char *)tree->nodes.arena->header);
        slot->index = tree->nodes.count - 1;
    }
    *at = *slot;
    return true;
}

static struct sample_slot find_leaf(struct sample_tree *tree, uint32_t region,
                                    const struct call_stack *stack)
{
    struct sample_slot at = {0};
    bool fits = descend(tree, &at, frame_make(FRAME_MODULE_REGION, region));
    if (fits && !stack->whole)
        fits = descend(tree, &at, frame_marker(MARKER_CUT_STACK));
    for (uint32_t depth = stack->depth; fits && depth > 0; depth--)
        fits = descend(tree, &at, stack->frames[depth - 1]);
    return fits ? at : (struct sample_slot){.index = SAMPLE_NODE_DROPPED};
}

uint32_t sample_tree_child(struct sample_tree *tree, uint32_t parent, uint64_t frame, bool is_leaf)
{
    struct sample_slot at = {.index = parent};
    if (!descend(tree, &at, frame))
        return SAMPLE_NODE_DROPPED;
    node_in(tree, at)->samples += is_leaf;
    return at.index;
}

uint32_t sample_tree_place(struct sample_tree *tree, uint32_t region,
                           const struct call_stack *stack)
{
    return find_leaf(tree, region, stack).index;
}

uint32_t sample_tree_add(struct sample_tree *tree, uint32_t region, const struct call_stack *stack,
                         struct cpu_time weight)
{
    struct sample_slot at = find_leaf(tree, region, stack);
    struct sample_node *leaf = at.offset ? node_in(tree, at) : tree->dropped;
    leaf->samples++;
    leaf->user_ns += weight.user_ns;
    leaf->system_ns += weight.system_ns;
    return at.index;
}

struct event_sum *sample_tree_sum(struct sample_tree *tree, uint32_t place, uint64_t what)
{
    _Static_assert(sizeof(struct event_sum) == sizeof(struct sample_node), "one room for both");
    struct sample_slot at = {.index = place};
    return (struct event_sum *)(descend(tree, &at, what) ? node_in(tree, at) : tree->dropped);
}

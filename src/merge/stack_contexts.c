/* A detour is a stretch of a stack in the OpenMP runtime or in one of our stand-ins. One that leads
 * back to the program's code is left out, and one that ends in a wait is shown as that wait. */
#include "merge/stack_contexts.h"

#include "base/alloc.h"

struct step {
    uint32_t context;
    uint32_t before_detour;
    bool in_detour;
    bool in_workers_root; /* the frames that lead from a thread's start to its region's body */
};

static struct step begin_detour(struct step from)
{
    from.before_detour = from.in_detour ? from.before_detour : from.context;
    from.in_detour = true;
    return from;
}

static struct step take_step(const struct translation *translation,
                             const struct module_map *modules, struct step from,
                             const struct sample_node *node, bool is_leaf)
{
    enum module_role role = translation_role(modules, node->frame);
    if (node->frame == frame_marker(MARKER_PARALLEL)) {
        from = begin_detour(from);
        from.context = from.before_detour;
        from.in_workers_root = true;
        return from;
    }
    if (frame_module(node->frame) == FRAME_MODULE_WAIT) {
        if (from.in_detour)
            from.context = contexts_call(translation->contexts, from.before_detour,
                                         sync_name(frame_address(node->frame)));
        return from;
    }
    bool stand_in = translation_is_stand_in(modules, node->frame);
    if (role == ROLE_OPENMP || stand_in) {
        from = begin_detour(from);
        from.in_workers_root = false;
    } else if (from.in_detour && role != ROLE_SYSTEM && role != ROLE_HOOKLINE) {
        from = (struct step){.context = from.before_detour};
    }
    if (is_leaf || (!stand_in && !from.in_workers_root))
        from.context = translation_context(translation, modules, from.context, node->frame);
    return from;
}

uint32_t *stack_contexts_map(const struct translation *translation, enum stream_kind kind,
                             const struct module_map *modules)
{
    size_t count = translation->slot->streams[kind].count;
    uint32_t *map = alloc_zeroed(count, sizeof *map);
    struct step *steps = alloc_zeroed(count, sizeof *steps);
    for (size_t i = 1; i < count; i++) {
        const struct sample_node *node = image_item(translation->slot, kind, i);
        struct step from = steps[node->parent < i ? node->parent : 0];
        steps[i] = take_step(translation, modules, from, node, false);
        /* Only in a detour does a leaf differ from a step on the way. */
        map[i] = node->samples && steps[i].in_detour
                     ? take_step(translation, modules, from, node, true).context
                     : steps[i].context;
    }
    free(steps);
    return map;
}

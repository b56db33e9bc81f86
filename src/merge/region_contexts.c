#include "merge/region_contexts.h"

#include <string.h>

#include "base/alloc.h"

#define UNRESOLVED UINT32_MAX

static size_t node_count(const struct image_owner *slot)
{
    return slot->streams[STREAM_REGIONS].count;
}

/* Grafts, which have no name, are left alone. Returns whether nothing is left to resolve. */
static bool resolve_named(struct contexts *contexts, const struct image_owner *slot, uint32_t *map)
{
    bool finished = true;
    for (size_t i = 1; i < node_count(slot); i++) {
        const struct region_node *node = image_item(slot, STREAM_REGIONS, i);
        uint32_t parent = node->parent < i ? map[node->parent] : ROOT_CONTEXT;
        if (map[i] == UNRESOLVED && node->name && parent != UNRESOLVED)
            map[i] = contexts_region(contexts, parent, image_region_name(slot, node->name));
        finished &= map[i] != UNRESOLVED;
    }
    return finished;
}

static void resolve_grafts(const struct image *image, uint32_t **maps, size_t slot)
{
    const struct image_owner *slots = image->slots.items;
    const struct region_graft *graft;
    for (size_t i = 0; (graft = image_item(&slots[slot], STREAM_REGION_GRAFTS, i)); i++)
        if (graft->node && graft->node < node_count(&slots[slot]) &&
            maps[slot][graft->node] == UNRESOLVED && graft->starter_slot < image->slots.count &&
            graft->starter_node < node_count(&slots[graft->starter_slot]))
            maps[slot][graft->node] = maps[graft->starter_slot][graft->starter_node];
}

static void resolve_rest(struct contexts *contexts, const struct image_owner *slot, uint32_t *map)
{
    const struct region_node *node;
    for (size_t i = 1; (node = image_item(slot, STREAM_REGIONS, i)); i++)
        if (map[i] == UNRESOLVED && !node->name)
            map[i] = ROOT_CONTEXT;
    resolve_named(contexts, slot, map);
}

static uint32_t *unresolved_map(const struct image_owner *slot)
{
    uint32_t *map = alloc_zeroed(node_count(slot) + 1, sizeof *map);
    memset(map + 1, 0xff, node_count(slot) * sizeof *map);
    return map;
}

uint32_t *region_contexts_alone(struct contexts *contexts, const struct image_owner *slot)
{
    uint32_t *map = unresolved_map(slot);
    resolve_rest(contexts, slot, map);
    return map;
}

/* Each pass resolves at least one level of nested teams. */
uint32_t **region_contexts_map(struct contexts *contexts, const struct image *image)
{
    size_t count = image->slots.count;
    uint32_t **maps = alloc_zeroed(count, sizeof *maps);
    for (size_t slot = 0; slot < count; slot++)
        maps[slot] = unresolved_map(&image->slots.items[slot]);
    bool finished = false;
    for (int pass = 0; !finished && pass <= TEAM_NESTING_LIMIT; pass++) {
        finished = true;
        for (size_t slot = 0; slot < count; slot++) {
            resolve_grafts(image, maps, slot);
            finished &= resolve_named(contexts, &image->slots.items[slot], maps[slot]);
        }
    }
    for (size_t slot = 0; !finished && slot < count; slot++)
        resolve_rest(contexts, &image->slots.items[slot], maps[slot]);
    return maps;
}

void region_contexts_free(uint32_t **maps, const struct image *image)
{
    for (size_t slot = 0; slot < image->slots.count; slot++)
        free(maps[slot]);
    free(maps);
}

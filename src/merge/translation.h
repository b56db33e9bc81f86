/* One thread of one image on its way into the run's contexts. */
#ifndef HOOKLINE_MERGE_TRANSLATION_H
#define HOOKLINE_MERGE_TRANSLATION_H

#include "merge/image_costs.h"
#include "profile/module_role.h"

struct mapped_module {
    uint32_t number; /* LOCATION_MARKER for a module that is not whole */
    enum module_role role;
    bool has_stand_ins, is_loader;
};

struct module_map {
    struct mapped_module *merged;
    size_t count;
};

struct translation {
    struct process_costs *costs;
    struct contexts *contexts;
    const struct image *image;
    const struct image_owner *slot;
    const struct thread_item *thread;
    uint16_t slot_number;
    uint32_t *region_map; /* gives the context of a region node */
    size_t region_count;
};

/* The caller frees `merged`. */
struct module_map translation_modules(struct contexts *contexts, const struct image_owner *owner);

/* ROLE_NONE for a frame in no module. */
enum module_role translation_role(const struct module_map *modules, uint64_t frame);

/* Our stand-ins for other libraries' functions would double each call in the stacks. */
bool translation_is_stand_in(const struct module_map *modules, uint64_t frame);

bool translation_is_loader(const struct module_map *modules, uint64_t frame);

void translation_add_cost(const struct translation *translation, uint32_t context,
                          enum metric metric, uint64_t value);

/* The context of any kind of frame, beneath `parent`. */
uint32_t translation_context(const struct translation *translation,
                             const struct module_map *modules, uint32_t parent, uint64_t frame);

#endif

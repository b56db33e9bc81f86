#include "merge/io_rows.h"

#include <string.h>

#include "merge/stack_contexts.h"

/* A name may be missing if the process was still writing when it was copied. */
static const char *name_of(const struct image *image, const struct io_site *site)
{
    static const char other_files[] = {IO_NAME_FOLDED, '\0'};
    const char *name =
        site->name_slot < image->slots.count
            ? image_item(&image->slots.items[site->name_slot], STREAM_IO_NAMES, site->name)
            : NULL;
    return name && *name ? name : other_files;
}

/* `map` gives the contexts of the owner's stacks. */
static void add_sites(const struct translation *translation, const struct image_owner *owner,
                      const uint32_t *map, size_t map_count)
{
    const struct image *image = translation->image;
    struct process_costs *costs = translation->costs;
    const struct io_site *site;
    for (size_t i = 0; (site = image_item(owner, STREAM_IO_SITES, i)); i++) {
        if (!site->calls || site->operation >= IO_OPERATION_COUNT)
            continue;
        uint32_t context = site->stack < map_count ? map[site->stack] : ROOT_CONTEXT;
        if (context == ROOT_CONTEXT)
            context = contexts_marker(translation->contexts, ROOT_CONTEXT, MARKER_CUT_STACK);
        *ARRAY_ADD(&costs->io) =
            (struct io_cost){.context = context,
                             .name = text_number(&costs->io_names, name_of(image, site)),
                             .thread = translation->slot_number,
                             .operation = site->operation,
                             .asynchronous = site->asynchronous,
                             .calls = site->calls,
                             .bytes = site->bytes,
                             .ns = image_ns(image, site->ticks),
                             .small_calls = site->small_calls,
                             .small_ns = image_ns(image, site->small_ticks)};
    }
}

void io_rows_add_thread(const struct translation *translation, const struct module_map *modules)
{
    uint32_t *map = stack_contexts_map(translation, STREAM_IO_STACKS, modules);
    add_sites(translation, translation->slot, map,
              translation->slot->streams[STREAM_IO_STACKS].count);
    free(map);
    if (translation->slot_number == 0) /* it stands for the threads that had no slot */
        add_sites(translation, &translation->image->process, NULL, 0);
}

void io_rows_write(struct database *database, struct process_costs *costs,
                   const thread_numbers *threads, size_t id)
{
    if (!costs->io.count)
        return;
    ARRAY_EACH (cost, &costs->io)
        cost->thread = threads->items[cost->thread].number;
    ARRAY(char) names = {0};
    ARRAY_EACH (name, &costs->io_names.texts) {
        size_t bytes = strlen(*name) + 1;
        ARRAY_EXTEND(&names, names.count + bytes);
        memcpy(names.items + names.count - bytes, *name, bytes);
    }
    DATABASE_INSERT(database, "io", NUMBER(id), PACKED(&costs->io), PACKED(&names));
    free(names.items);
}

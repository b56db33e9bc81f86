#include "live/readings.h"

#include <string.h>

#include "base/file.h"
#include "endings/stacks.h"
#include "format/frame.h"
#include "format/hash.h"
#include "profile/module_role.h"

void amounts_add(amounts *sums, uint32_t name, double value)
{
    ARRAY_EXTEND(sums, (size_t)name + 1);
    sums->items[name].name = name;
    sums->items[name].value += value;
}

static int largest_first(const void *first, const void *second)
{
    const struct amount *a = first, *b = second;
    return a->value == b->value ? COMPARE(a->name, b->name) : COMPARE(b->value, a->value);
}

void amounts_rank(amounts *sums)
{
    amounts ranked = {0};
    ARRAY_EACH (sum, sums)
        if (sum->value > 0)
            ARRAY_PUSH(&ranked, *sum);
    ARRAY_SORT(&ranked, largest_first);
    free(sums->items);
    *sums = ranked;
}

static struct named_frame look_up(struct reading_names *names, const struct image *image,
                                  uint64_t frame)
{
    struct last_stack stack = {.depth = 1, .frames = {{frame, 1}}};
    json_t *sources = stack_name(&names->reader, image, &image->process, &stack);
    const json_t *chosen = NULL;
    JSON_EACH (source, sources)
        if (!chosen || (row_text(chosen, "file") && is_library_header(row_text(chosen, "file"))))
            chosen = source;
    const char *function = row_text(chosen, "function");
    if (row_text_is(chosen, "role", "hookline") &&
        !file_has_suffix(row_text(chosen, "module"), HOOKLINE_PRELOAD_LIBRARY))
        function = "(Hookline's overhead)";
    struct named_frame named = {
        text_number(&names->texts, function ? function : frame_marker_name(frame)),
        row_text_is(chosen, "role", "user")};
    json_decref(sources);
    return named;
}

/* Ranks number their modules differently, so the path and the build stand for one. */
static struct named_frame name_frame(struct reading_names *names, const struct image *image,
                                     uint64_t frame)
{
    const struct module_item *module =
        image_item(&image->process, STREAM_MODULES, frame_module(frame));
    const char *path = module ? image_text(&image->process, module->path) : NULL;
    uint64_t key = path ? hash_bytes(hash_bytes(0, path, strlen(path)), &module->identity,
                                     sizeof module->identity)
                        : 0;
    uint32_t number = pair_number(&names->frame_numbers, key, path ? frame_address(frame) : frame);
    if (number == names->frames.count)
        ARRAY_PUSH(&names->frames, look_up(names, image, frame));
    return names->frames.items[number];
}

/* Time in libc, MPI or a runtime goes to the call by which the user's code entered it. */
static uint32_t name_sample(struct reading_names *names, const struct image *image,
                            const struct image_owner *slot, uint32_t leaf)
{
    uint32_t name = text_number(&names->texts, "(only in libraries)"), entry = UINT32_MAX;
    const struct sample_node *node;
    for (uint32_t at = leaf; (node = image_item(slot, STREAM_SAMPLES, at)) && node->parent < at;
         at = node->parent) {
        uint32_t module = frame_module(node->frame);
        if (module == FRAME_MODULE_MPI)
            return text_number(&names->texts,
                               image_mpi_name(slot, frame_address(node->frame)).text);
        if (module == FRAME_MODULE_WAIT)
            return text_number(&names->texts, sync_name(frame_address(node->frame)));
        if (module >= FRAME_MODULE_LIMIT)
            return at == leaf ? text_number(&names->texts, frame_marker_name(node->frame)) : name;
        struct named_frame named = name_frame(names, image, node->frame);
        if (named.is_users)
            return at == leaf ? named.name : entry;
        entry = named.name;
    }
    return name;
}

static void read_thread(struct reading *reading, struct reading_names *names,
                        const struct image *image, const struct image_owner *slot)
{
    const struct sample_node *node;
    for (uint32_t at = 1; (node = image_item(slot, STREAM_SAMPLES, at)); at++)
        if (node->samples)
            amounts_add(&reading->amounts[MEASURE_SELF_NS], name_sample(names, image, slot, at),
                        (double)(node->user_ns + node->system_ns));
    const struct mpi_site *site;
    for (size_t at = 1; (site = image_item(slot, STREAM_MPI_SITES, at)); at++) {
        reading->mpi_ns += image_ns(image, site->ticks);
        amounts_add(&reading->amounts[MEASURE_MPI_CALLS],
                    text_number(&names->texts, image_mpi_name(slot, at).text), (double)site->calls);
        if (site->object == OBJECT_COMMUNICATOR)
            amounts_add(&reading->amounts[MEASURE_COMMUNICATORS],
                        name_frame(names, image, site->frame).name, (double)site->live_objects);
    }
    const struct thread_item *thread = image_item(slot, STREAM_THREAD, 0);
    if (thread && thread->tid && thread->mpi.site)
        reading->mpi_ns += image_ns(image, image_ticks_since(image, thread->mpi.since_ticks));
}

struct reading reading_take(struct reading_names *names, const struct image *image)
{
    const struct process_info *info = &image->info;
    struct reading reading = {.ns = saturating_difference(info->seen.ns, info->started.ns),
                              .cpu_ns = process_cpu_ns(info)};
    ARRAY_EACH (slot, &image->slots)
        read_thread(&reading, names, image, slot);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        amounts_rank(&reading.amounts[measure]);
    return reading;
}

struct reading reading_copy(const struct reading *reading)
{
    struct reading copy = *reading;
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        copy.amounts[measure] = (amounts){0};
        ARRAY_EACH (amount, &reading->amounts[measure])
            ARRAY_PUSH(&copy.amounts[measure], *amount);
    }
    return copy;
}

void reading_free(struct reading *reading)
{
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        free(reading->amounts[measure].items);
    *reading = (struct reading){0};
}

void reading_names_free(struct reading_names *names)
{
    ending_reader_free(&names->reader);
    text_numbering_free(&names->texts);
    pair_numbering_free(&names->frame_numbers);
    free(names->frames.items);
}

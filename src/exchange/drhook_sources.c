/* The rows of Dr.Hook's profile, from a process's arena or from a merged run. */
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "exchange/drhook.h"
#include "format/frame.h"
#include "store/thread_numbers.h"

struct node_times {
    uint64_t self_ns, total_ns;
};

struct slot_source {
    struct drhook_profile *profile;
    const struct image *image;
    const struct image_owner *slot;
    uint32_t thread;
    struct node_times *times;
};

/* Dr.Hook shows a name that is all blanks as nothing. */
static char *shown_name(const struct drhook_profile *profile, const char *text)
{
    char *name = alloc_text(strcmp(text, UNNAMED_REGION) == 0 ? "" : text);
    for (char *next = name; *next; next++) {
        if (profile->settings.options & DRHOOK_TRIM)
            *next = (char)(*next == ' ' ? '\0' : toupper((unsigned char)*next));
        if (!*next)
            break;
        *next = (char)(*next == '\n' ? ' ' : *next);
    }
    return name;
}

static char *name_in_slot(const struct slot_source *source, size_t index)
{
    return shown_name(source->profile, image_region_name(source->slot, index));
}

/* The samples that fell while a node was the innermost give its CPU time. */
static void add_cpu_times(const struct slot_source *source, size_t node_count)
{
    size_t count = source->slot->streams[STREAM_SAMPLES].count;
    uint64_t *region_of = alloc_zeroed(count, sizeof *region_of);
    for (size_t i = 1; i < count; i++) {
        const struct sample_node *node = image_item(source->slot, STREAM_SAMPLES, i);
        region_of[i] = frame_module(node->frame) == FRAME_MODULE_REGION ? frame_address(node->frame)
                       : node->parent < i                               ? region_of[node->parent]
                                                                        : 0;
        if (region_of[i] < node_count)
            source->times[region_of[i]].self_ns += node->user_ns + node->system_ns;
    }
    free(region_of);
}

static void find_times(struct slot_source *source, size_t count)
{
    source->times = alloc_zeroed(count, sizeof *source->times);
    bool by_cpu = source->profile->settings.options & DRHOOK_CPU_PROFILE;
    if (by_cpu)
        add_cpu_times(source, count);
    for (size_t i = count; i-- > 1;) {
        const struct region_node *node = image_item(source->slot, STREAM_REGIONS, i);
        if (!by_cpu)
            source->times[i].self_ns = image_region_self_ns(source->image, source->slot, i);
        source->times[i].total_ns += source->times[i].self_ns;
        source->times[node->parent < i ? node->parent : 0].total_ns += source->times[i].total_ns;
    }
}

static char *path_of(const struct slot_source *source, size_t index)
{
    const struct region_node *node = image_item(source->slot, STREAM_REGIONS, index);
    char *path = name_in_slot(source, node->name);
    int depth = source->profile->settings.options & DRHOOK_CALL_PATHS
                    ? source->profile->settings.path_depth
                    : 0;
    for (; depth > 0 && node->parent && node->parent < index; depth--) {
        node = image_item(source->slot, STREAM_REGIONS, index = node->parent);
        if (!node->name) /* it stands for a region of another thread */
            break;
        char *caller = name_in_slot(source, node->name),
             *longer = alloc_format("%s\n%s", path, caller);
        free(caller);
        free(path);
        path = longer;
    }
    return path;
}

static void add_details(const struct slot_source *source, const uint32_t *row_of_name,
                        size_t name_count)
{
    const struct region_details *details;
    for (size_t i = 0; (details = image_item(source->slot, STREAM_REGION_DETAILS, i)); i++) {
        if (details->name >= name_count || !row_of_name[details->name])
            continue;
        struct drhook_row *row = &source->profile->rows.items[row_of_name[details->name] - 1];
        row->file = details->file ? image_text(source->slot, details->file) : row->file;
        if (!details->sized_calls)
            continue;
        row->least_size = row->sized_calls && row->least_size < details->least_size
                              ? row->least_size
                              : details->least_size;
        row->most_size = row->most_size > details->most_size ? row->most_size : details->most_size;
        row->total_size += details->total_size;
        row->sized_calls += details->sized_calls;
    }
}

/* Totals by name are exact under recursion; those of a path or of CPU time are sums over the tree.
 */
static uint64_t add_slot(struct slot_source *source)
{
    struct drhook_profile *profile = source->profile;
    size_t count = source->slot->streams[STREAM_REGIONS].count,
           name_count = source->slot->streams[STREAM_REGION_NAMES].count;
    bool by_tree = profile->settings.options & (DRHOOK_CALL_PATHS | DRHOOK_CPU_PROFILE);
    uint32_t *row_of_name = alloc_zeroed(name_count, sizeof *row_of_name);
    uint32_t *row_of_node = alloc_zeroed(count, sizeof *row_of_node);
    uint64_t calls = 0;
    find_times(source, count);
    for (size_t i = 1; i < count; i++) {
        const struct region_node *node = image_item(source->slot, STREAM_REGIONS, i);
        if (!(node->calls || (node->name && source->times[i].total_ns)) || node->name >= name_count)
            continue;
        char *path = path_of(source, i);
        struct drhook_row *row = drhook_row(profile, path, source->thread);
        free(path);
        calls += node->calls;
        row->calls += node->calls;
        row->self_ns += source->times[i].self_ns;
        if (by_tree)
            row->total_ns += source->times[i].total_ns;
        else if (!row_of_name[node->name])
            row->total_ns += image_region_total_ns(source->image, source->slot, node->name);
        row_of_node[i] = (uint32_t)(row - profile->rows.items) + 1;
        if (!row_of_name[node->name])
            row_of_name[node->name] = row_of_node[i];
    }
    add_details(source, row_of_name, name_count);
    drhook_add_memory(profile, source->slot, row_of_node);
    free(row_of_node);
    free(row_of_name);
    free(source->times);
    return calls;
}

void drhook_from_image(struct drhook_profile *profile, const struct image *image,
                       const struct drhook_item *settings)
{
    const struct process_info *info = &image->info;
    const char *command = image_item(&image->process, STREAM_COMMAND, 0);
    *profile = (struct drhook_profile){
        .program = command ? command : info->program,
        .proc = info->rank > 0 && info->rank < INT32_MAX ? info->rank + 1 : 1,
        .procs = info->rank_count > 0 ? info->rank_count : 1,
        .threads = 1,
        .started_epoch_ns = info->started_epoch_ns,
        .wall_ns = saturating_difference(info->seen.ns, info->started.ns + image_paused_ns(image)),
        .paused_ns = image_paused_ns(image),
        .settings = *settings};
    thread_numbers threads = {0};
    thread_numbers_add(&threads, image);
    for (size_t slot = 0; slot < threads.count; slot++) {
        struct slot_source source = {profile, image, &image->slots.items[slot],
                                     threads.items[slot].number + 1U, NULL};
        if (!image_item(source.slot, STREAM_THREAD, 0))
            continue;
        uint64_t calls = add_slot(&source),
                 overhead_ns = image_ns(image, calls * settings->pair_ticks);
        profile->overhead_ns =
            overhead_ns > profile->overhead_ns ? overhead_ns : profile->overhead_ns;
        if (calls && settings->options & DRHOOK_SELF) {
            struct drhook_row *row = drhook_row(profile, "$drhook", source.thread);
            row->calls = 2 * calls;
            row->self_ns = row->total_ns = overhead_ns;
        }
    }
    free(threads.items);
}

void drhook_from_run(struct drhook_profile *profile, struct profile *run,
                     const struct profile_process *process)
{
    *profile = (struct drhook_profile){.program = process->program,
                                       .proc = process->rank + 1,
                                       .procs = run->run.expected_ranks,
                                       .threads = 1,
                                       .started_epoch_ns = process->started_epoch_ns,
                                       .wall_ns = process->wall_ns,
                                       .paused_ns = process->paused_ns,
                                       .settings.memory.peak_resident_bytes =
                                           process->peak_resident_bytes};
    profile->settings.options = profile_holds(run, HOLDS_WALL_TIME) ? 0 : DRHOOK_CPU_PROFILE;
    size_t count;
    struct cost *costs = profile_costs(run, process, &count);
    for (size_t i = 0; i < count; i++) {
        const struct cost *cost = &costs[i];
        if (cost->metric < METRIC_CALLS || cost->metric > METRIC_REGION_TOTAL_NS)
            continue;
        char *name = shown_name(
            profile, profile_function_of(run, run->contexts.items[cost->context].call)->name);
        struct drhook_row *row = drhook_row(profile, name, cost->thread + 1U);
        *(cost->metric == METRIC_CALLS            ? &row->calls
          : cost->metric == METRIC_REGION_SELF_NS ? &row->self_ns
                                                  : &row->total_ns) += cost->value;
        free(name);
    }
    free(costs);
}

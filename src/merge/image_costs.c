#include "merge/image_costs.h"

#include <string.h>

#include "base/alloc.h"
#include "merge/call_rows.h"
#include "merge/event_costs.h"
#include "merge/heap_costs.h"
#include "merge/hooked_costs.h"
#include "merge/io_rows.h"
#include "merge/mpi_costs.h"
#include "merge/overhead_rows.h"
#include "merge/region_contexts.h"
#include "merge/stack_contexts.h"
#include "merge/sync_costs.h"
#include "merge/traced_events.h"

/* Call sites of one routine are timed apart and get one name only now. Where one runs inside
 * another, as in inlined recursion, only its time outside the others may add to the total. */
struct overlap {
    bool found;
    uint64_t outside_ns;
};

static bool is_inside_namesake(const struct image_owner *slot, size_t index)
{
    const struct region_node *node = image_item(slot, STREAM_REGIONS, index);
    const char *name = image_region_name(slot, node->name);
    while (node->parent && node->parent < index) {
        index = node->parent;
        node = image_item(slot, STREAM_REGIONS, index);
        if (strcmp(name, image_region_name(slot, node->name)) == 0)
            return true;
    }
    return false;
}

/* One for each name. The caller frees them. */
static struct overlap *find_overlaps(const struct translation *translation)
{
    const struct image_owner *slot = translation->slot;
    size_t name_count = slot->streams[STREAM_REGION_NAMES].count;
    struct overlap *overlaps = alloc_zeroed(name_count, sizeof *overlaps);
    if (!(translation->image->info.flags & PROCESS_HAS_CALL_SITES))
        return overlaps;
    uint64_t *beneath_ns = alloc_zeroed(translation->region_count, sizeof *beneath_ns);
    for (size_t i = translation->region_count; i-- > 1;) {
        const struct region_node *node = image_item(slot, STREAM_REGIONS, i);
        beneath_ns[i] += image_region_self_ns(translation->image, slot, i);
        if (node->parent >= i || node->name >= name_count)
            continue;
        beneath_ns[node->parent] += beneath_ns[i];
        if (is_inside_namesake(slot, i))
            overlaps[node->name].found = true;
        else
            overlaps[node->name].outside_ns += beneath_ns[i];
    }
    free(beneath_ns);
    return overlaps;
}

static void add_region_names(const struct translation *translation)
{
    const struct image *image = translation->image;
    struct overlap *overlaps = find_overlaps(translation);
    const struct region_name *name;
    for (size_t i = 1; (name = image_item(translation->slot, STREAM_REGION_NAMES, i)); i++) {
        uint32_t context = contexts_region(translation->contexts, ROOT_CONTEXT,
                                           image_region_name(translation->slot, i));
        translation_add_cost(translation, context, METRIC_REGION_TOTAL_NS,
                             overlaps[i].found
                                 ? overlaps[i].outside_ns
                                 : image_region_total_ns(image, translation->slot, i));
        translation_add_cost(translation, context, METRIC_MISSING_ENDS, name->missing_ends);
        translation_add_cost(translation, context, METRIC_STRAY_ENDS, name->stray_ends);
        translation_add_cost(translation, context, METRIC_OPEN_AT_END, name->open_calls);
    }
    free(overlaps);
}

static void add_region_nodes(const struct translation *translation, const uint32_t *map,
                             enum metric calls, enum metric self, enum metric untimed)
{
    const struct region_node *node;
    for (size_t i = 1; (node = image_item(translation->slot, STREAM_REGIONS, i)); i++) {
        if (!node->name)
            continue;
        translation_add_cost(translation, map[i], calls, node->calls);
        translation_add_cost(translation, map[i], untimed, node->untimed_calls);
        translation_add_cost(translation, map[i], self,
                             image_region_self_ns(translation->image, translation->slot, i));
    }
}

static void add_regions(const struct translation *translation)
{
    uint32_t *alone = NULL;
    if (translation->slot->streams[STREAM_REGION_GRAFTS].count) {
        add_region_nodes(translation, translation->region_map, METRIC_WORKER_CALLS,
                         METRIC_WORKER_SELF_NS, METRIC_WORKER_UNTIMED_CALLS);
        alone = region_contexts_alone(translation->contexts, translation->slot);
    }
    add_region_nodes(translation, alone ? alone : translation->region_map, METRIC_CALLS,
                     METRIC_REGION_SELF_NS, METRIC_UNTIMED_CALLS);
    add_region_names(translation);
    free(alone);
}

/* `map` gives the contexts of the nodes in the stream `tree`. */
static void add_timeline(const struct translation *translation, enum stream_kind kind,
                         enum stream_kind tree, const uint32_t *map, struct slot_totals *totals)
{
    const struct image *image = translation->image;
    uint64_t started_epoch_ns = process_epoch_ns(&image->info, translation->costs->started_ns);
    unsigned level = translation->slot->streams[kind].level;
    __auto_type timeline = &translation->costs->timeline;
    size_t count = translation->slot->streams[kind].count;
    size_t seen_count = totals->seen.count, timed_count = timeline->count;
    ARRAY_EXTEND(&totals->seen, seen_count + count);
    ARRAY_EXTEND(timeline, timed_count + (kind == STREAM_TIMELINE ? count : 0));
    const struct span *span;
    for (size_t i = 0; (span = image_item(translation->slot, kind, i)); i++) {
        if (span->what >= translation->slot->streams[tree].count)
            continue;
        totals->seen.items[seen_count++] =
            (struct span){span->start_ns, span->end_ns, map[span->what], span->detail, 0};
        if (kind != STREAM_TIMELINE)
            continue;
        timeline->items[timed_count++] = (struct timed_sample){
            .since_start_ns = saturating_difference(span->end_ns, started_epoch_ns),
            .context = map[span->what],
            .thread = translation->slot_number,
            .weight_ns = span_weight_ns(span, level),
        };
        totals->timed_samples++;
    }
    totals->seen.count = seen_count;
    timeline->count = timed_count;
}

static void add_samples(const struct translation *translation, const struct module_map *modules,
                        struct slot_totals *totals)
{
    uint32_t *map = stack_contexts_map(translation, STREAM_SAMPLES, modules);
    const struct sample_node *node;
    for (size_t i = 1; (node = image_item(translation->slot, STREAM_SAMPLES, i)); i++) {
        translation_add_cost(translation, map[i], METRIC_SAMPLES, node->samples);
        translation_add_cost(translation, map[i], METRIC_USER_NS, node->user_ns);
        translation_add_cost(translation, map[i], METRIC_SYSTEM_NS, node->system_ns);
        totals->sampled_ns += node->user_ns + node->system_ns;
        translation->costs->sampled.user_ns += node->user_ns;
        translation->costs->sampled.system_ns += node->system_ns;
    }
    add_timeline(translation, STREAM_TIMELINE, STREAM_SAMPLES, map, totals);
    footprints_add_thread(translation, map);
    event_costs_add(translation, modules, map);
    free(map);
}

/* The keeper's few looks may add up to more than the thread's measured time off the CPU. */
static void add_blocked(const struct translation *translation, const struct module_map *modules,
                        uint64_t off_cpu_ns, struct slot_totals *totals)
{
    uint32_t *map = stack_contexts_map(translation, STREAM_BLOCKED, modules);
    const struct sample_node *node;
    unsigned __int128 seen_ns = 0;
    for (size_t i = 1; (node = image_item(translation->slot, STREAM_BLOCKED, i)); i++)
        seen_ns += node->user_ns;
    for (size_t i = 1; (node = image_item(translation->slot, STREAM_BLOCKED, i)); i++)
        translation_add_cost(translation, map[i], METRIC_BLOCKED_NS,
                             seen_ns > off_cpu_ns ? (uint64_t)((unsigned __int128)node->user_ns *
                                                               off_cpu_ns / seen_ns)
                                                  : node->user_ns);
    add_timeline(translation, STREAM_BLOCKED_TIMELINE, STREAM_BLOCKED, map, totals);
    free(map);
}

static void add_slot(const struct translation *translation, const struct module_map *own_modules,
                     const struct module_map *keeper_modules)
{
    const struct thread_item *thread = translation->thread;
    ARRAY_EXTEND(&translation->costs->slots, (size_t)translation->slot_number + 1);
    struct slot_totals *totals = &translation->costs->slots.items[translation->slot_number];
    uint64_t live_ticks = thread->tid
                              ? image_measured_since(translation->image, thread->started_ticks,
                                                     thread->pauses.at_start)
                              : 0;
    uint64_t wall_ns = image_ns(translation->image, thread->finished_ticks -
                                                        thread->pauses.finished_ticks + live_ticks);
    uint64_t cpu_ns = saturating_difference(thread->cpu_ns, thread->pauses.cpu_ns);
    if (translation->image->info.pause_clock && cpu_ns > wall_ns)
        cpu_ns = wall_ns;
    translation->costs->paused_cpu_ns += thread->cpu_ns - cpu_ns;
    totals->wall_ns += wall_ns;
    totals->cpu_ns += cpu_ns;
    totals->samples += saturating_difference(thread->samples, thread->pauses.samples);
    totals->whole_samples +=
        saturating_difference(thread->whole_samples, thread->pauses.whole_samples);
    add_regions(translation);
    heap_costs_add(translation, own_modules);

    add_samples(translation, own_modules, totals);
    add_blocked(translation, keeper_modules, saturating_difference(wall_ns, cpu_ns), totals);
    sightings_sort(&totals->seen);
    call_rows_add_thread(translation, own_modules);
    io_rows_add_thread(translation, own_modules);
    mpi_costs_add_thread(translation, own_modules);
    overhead_rows_add_thread(translation, &totals->overhead);
}

void image_costs_add(struct process_costs *costs, struct contexts *contexts,
                     const struct image *image, struct symbol_shelf *shelf)
{
    struct module_map own_modules = translation_modules(contexts, &image->process);
    struct module_map keeper_modules = translation_modules(contexts, &image->keeper);
    uint32_t **region_maps = region_contexts_map(contexts, image);
    ARRAY(struct translation) threads = {0};
    for (size_t number = 0; number < image->slots.count; number++) {
        const struct image_owner *slot = &image->slots.items[number];
        struct translation translation = {.costs = costs,
                                          .contexts = contexts,
                                          .image = image,
                                          .slot = slot,
                                          .thread = image_item(slot, STREAM_THREAD, 0),
                                          .slot_number = (uint16_t)number,
                                          .region_map = region_maps[number],
                                          .region_count = slot->streams[STREAM_REGIONS].count};
        if (translation.thread)
            ARRAY_PUSH(&threads, translation);
    }
    ARRAY_EACH (translation, &threads)
        add_slot(translation, &own_modules, &keeper_modules);
    hooked_costs_add(threads.items, threads.count, &own_modules, shelf);
    handovers handovers = handovers_of(image);
    ARRAY_EACH (translation, &threads)
        sync_costs_add(translation, &own_modules, &handovers);
    traced_events_add(threads.items, threads.count);
    free(handovers.items);
    free(threads.items);
    region_contexts_free(region_maps, image);
    mpi_costs_add_process(costs, image);
    costs->paused_ns += image_paused_ns(image);
    free(own_modules.merged);
    free(keeper_modules.merged);
}

void process_costs_free(struct process_costs *costs)
{
    ARRAY_EACH (slot, &costs->slots)
        free(slot->seen.items);
    wait_sums_free(&costs->thread_waits);
    free(costs->arcs.items);
    free(costs->io.items);
    text_numbering_free(&costs->io_names);
    free(costs->costs.items);
    free(costs->timeline.items);
    free(costs->slots.items);
    footprints_free(&costs->footprints);
}

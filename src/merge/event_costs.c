#include "merge/event_costs.h"

#include <string.h>

#include "merge/counter_scale.h"

static uint32_t dropped_context(const struct translation *translation)
{
    return contexts_marker(translation->contexts, ROOT_CONTEXT, MARKER_DROPPED);
}

static void add_faults(const struct translation *translation, const uint32_t *sample_contexts)
{
    const struct event_sum *sum;
    for (size_t i = 0; (sum = image_item(translation->slot, STREAM_FAULTS, i)); i++) {
        uint64_t kind = i == 0                     ? FAULT_UNPLACED
                        : i == SAMPLE_NODE_DROPPED ? FAULT_FIRST
                                                   : sum->what;
        if (kind >= FAULT_KIND_COUNT || !(sum->count || sum->ns) ||
            sum->place >= translation->slot->streams[STREAM_SAMPLES].count)
            continue;
        uint32_t context = i == SAMPLE_NODE_DROPPED ? dropped_context(translation)
                           : kind == FAULT_UNPLACED
                               ? contexts_call(translation->contexts, ROOT_CONTEXT, "(not placed)")
                               : sample_contexts[sum->place];
        translation_add_cost(translation, context, METRIC_FAULTS + kind, sum->count);
        translation_add_cost(translation, context, METRIC_FAULT_NS + kind, sum->ns);
    }
}

static uint32_t counter_context(const struct translation *translation, uint32_t parent,
                                const struct counter_item *counter)
{
    char name[COUNTER_NAME_BYTES + 1] = "";
    memcpy(name, counter->name, COUNTER_NAME_BYTES);
    return contexts_call(translation->contexts, parent, name);
}

static void add_counters(const struct translation *translation)
{
    const struct event_sum *dropped =
        image_item(translation->slot, STREAM_COUNTS, SAMPLE_NODE_DROPPED);
    const struct counter_item *counter;
    for (size_t i = 0; (counter = image_item(translation->slot, STREAM_COUNTERS, i)); i++) {
        uint32_t context = counter_context(translation, ROOT_CONTEXT, counter);
        translation_add_cost(translation, context, METRIC_COUNTER_THREADS,
                             translation->thread->thread_count);
        translation_add_cost(translation, context, METRIC_COUNTER_REFUSALS, counter->refusals);
        translation_add_cost(translation, context, METRIC_COUNTER_ENABLED_NS, counter->enabled_ns);
        translation_add_cost(translation, context, METRIC_COUNTER_RUNNING_NS, counter->running_ns);
        translation_add_cost(translation, context, METRIC_COUNTER_DROPS, dropped && dropped->count);
    }
}

static void add_counts(const struct translation *translation, const struct module_map *modules)
{
    const struct event_sum *sum;
    for (size_t i = SAMPLE_NODE_DROPPED + 1;
         (sum = image_item(translation->slot, STREAM_COUNTS, i)); i++) {
        const struct counter_item *counter =
            image_item(translation->slot, STREAM_COUNTERS, count_place_counter(sum->place));
        if (!counter)
            continue;
        uint64_t region = frame_make(FRAME_MODULE_REGION, count_place_region(sum->place));
        uint32_t context = translation_context(translation, modules, ROOT_CONTEXT, region);
        context = translation_context(translation, modules, context, sum->what);
        translation_add_cost(translation, counter_context(translation, context, counter),
                             count_place_is_doubtful(sum->place) ? METRIC_EVENTS_NEAR_REGION
                                                                 : METRIC_EVENTS,
                             counter_scale(counter, sum->count));
    }
}

void event_costs_add(const struct translation *translation, const struct module_map *modules,
                     const uint32_t *sample_contexts)
{
    add_faults(translation, sample_contexts);
    add_counters(translation);
    add_counts(translation, modules);
}

#include "exchange/stacks.h"

#include "base/alloc.h"
#include "base/text.h"

static void add_cost(struct tally *tally, const struct cost *cost, const void *unused)
{
    (void)unused;
    if (!cost->context)
        return;
    if (cost_is_cpu_time(cost))
        tally_add(tally, cost->context, STACK_CPU_NS, cost->value);
    else if (cost->metric == METRIC_SAMPLES)
        tally_add(tally, cost->context, STACK_SAMPLES, cost->value);
    else if (cost->metric == METRIC_BLOCKED_NS)
        tally_add(tally, cost->context, STACK_OFF_CPU_NS, cost->value);
    else if (cost->metric == METRIC_CALLS || cost->metric == METRIC_MPI_CALLS)
        tally_add(tally, cost->context, STACK_CALLS, cost->value);
}

void stacks_tally(struct tally *tally, const struct selection *selection)
{
    tally_run(tally, selection, selection->profile->contexts.count, STACK_COLUMNS, add_cost, NULL);
}

void stack_frames(frame_list *frames, const struct profile *profile, uint32_t context)
{
    frames->count = 0;
    for (; context; context = profile->contexts.items[context].parent) {
        const struct profile_location *location =
            &profile->locations.items[profile->contexts.items[context].location];
        for (uint32_t i = 0; i < location->frame_count; i++)
            ARRAY_PUSH(frames, &profile->frames.items[location->first_frame + i]);
    }
}

char *stack_function_name(const struct profile_function *function)
{
    char *name = text_printable(function->name);
    char *marked = alloc_format("%s%s", function->kind == FUNCTION_REGION ? "[region] " : "", name);
    free(name);
    return marked;
}

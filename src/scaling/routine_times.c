#include "scaling/routine_times.h"

#include <string.h>
#include <sys/param.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "format/sync.h"
#include "profile/user_place.h"

struct place {
    bool is_known, is_wait;
    uint32_t name; /* or NONE */
};

/* Of one name on one thread of the rank at hand. */
struct cell {
    double all_s, wait_s;
};

struct counting {
    const struct selection *selection;
    enum routine_kind kind;
    struct text_numbering *names;
    struct place *places; /* by context */
    struct pair_numbering cell_keys;
    ARRAY(struct cell) cells;
};

/* The call of MPI, OpenMP or a lock that the context is in, unless that has called the user. */
static const char *waiting_call(const struct profile *profile, uint32_t call)
{
    const char *name = NULL;
    for (; call && profile->calls.items[call].author != AUTHOR_USER;
         call = profile->calls.items[call].parent)
        if (profile_function_of(profile, call)->kind == FUNCTION_CALL ||
            profile_is_mpi_call(profile, call))
            name = profile_function_of(profile, call)->name;
    return name;
}

/* Libraries' code counts as the user's function that called it, and a wait is named after both. */
static struct place function_place(struct counting *counting, uint32_t context)
{
    const struct profile *profile = counting->selection->profile;
    uint32_t function = user_place_of(profile, context, false).function;
    const char *name = function == NONE ? NULL : profile->functions.items[function].name;
    const char *call = waiting_call(profile, profile->contexts.items[context].call);
    if (!call)
        return (struct place){true, false, name ? text_number(counting->names, name) : NONE};
    bool stands_alone = !name || !strcmp(call, name) || !strcmp(call, sync_name(SYNC_IDLE));
    char *both = stands_alone ? alloc_text(call) : alloc_format("%s < %s", call, name);
    struct place place = {true, true, text_number(counting->names, both)};
    free(both);
    return place;
}

static struct place region_place(struct counting *counting, uint32_t context)
{
    const struct profile *profile = counting->selection->profile;
    uint32_t region = user_place_of(profile, context, false).region;
    return (struct place){
        true, false,
        region == NONE ? NONE
                       : text_number(counting->names, profile->functions.items[region].name)};
}

static struct place place_of(struct counting *counting, uint32_t context)
{
    struct place *place = &counting->places[context];
    if (!place->is_known)
        *place = counting->kind == ROUTINE_REGION ? region_place(counting, context)
                                                  : function_place(counting, context);
    return *place;
}

static void add(struct counting *counting, uint32_t context, uint16_t thread, uint64_t all_ns,
                uint64_t wait_ns)
{
    struct place place = place_of(counting, context);
    if (place.name == NONE)
        return;
    size_t index = pair_number(&counting->cell_keys, place.name, thread);
    ARRAY_EXTEND(&counting->cells, index + 1);
    counting->cells.items[index].all_s += (double)all_ns / NS_PER_S;
    counting->cells.items[index].wait_s += (double)(place.is_wait ? all_ns : wait_ns) / NS_PER_S;
}

static void add_cost(struct counting *counting, const struct profile_process *process,
                     const struct cost *cost)
{
    if (counting->kind == ROUTINE_REGION) {
        if (cost->metric == METRIC_REGION_SELF_NS)
            add(counting, cost->context, cost->thread, cost->value, 0);
        else if (cost->metric == METRIC_MPI_NS)
            add(counting, cost->context, cost->thread, 0, cost->value);
    } else if (cost_is_cpu_time(cost)) {
        add(counting, cost->context, cost->thread, cost->value, 0);
    } else if (cost->metric == METRIC_BLOCKED_NS &&
               selection_counts_off_cpu(counting->selection, process, cost->thread)) {
        add(counting, cost->context, cost->thread, cost->value, cost->value);
    }
}

static void count_rank(struct counting *counting, const struct profile_process *process)
{
    size_t count;
    struct cost *costs = profile_costs(counting->selection->profile, process, &count);
    for (size_t i = 0; i < count; i++)
        add_cost(counting, process, &costs[i]);
    free(costs);
    if (counting->kind != ROUTINE_REGION)
        return;
    struct wait *waits = profile_waits(counting->selection->profile, process, &count);
    for (size_t i = 0; i < count; i++)
        if (waits[i].reason >= WAIT_BARRIER)
            add(counting, waits[i].context, waits[i].thread, 0, waits[i].ns);
    free(waits);
}

static void keep_longest_threads(struct counting *counting)
{
    struct pair_numbering names = {0};
    ARRAY(struct cell *) longest = {0};
    for (size_t i = 0; i < counting->cells.count; i++) {
        size_t index = pair_number(&names, counting->cell_keys.keys.items[i].first, 0);
        ARRAY_EXTEND(&longest, index + 1);
        struct cell *shorter = longest.items[index], *cell = &counting->cells.items[i];
        if (!shorter || cell->all_s > shorter->all_s)
            longest.items[index] = cell;
        else
            shorter = cell;
        if (shorter)
            *shorter = (struct cell){0};
    }
    free(longest.items);
    pair_numbering_free(&names);
}

/* Until all ranks are in, `uneven_s` is the most work of any. */
static void end_rank(struct counting *counting, routine_times *times, double sharers)
{
    if (counting->kind == ROUTINE_REGION)
        keep_longest_threads(counting);
    ARRAY_EXTEND(times, counting->names->texts.count);
    for (size_t i = 0; i < counting->cells.count; i++) {
        const struct cell *cell = &counting->cells.items[i];
        struct routine_time *time = &times->items[counting->cell_keys.keys.items[i].first];
        double work_s = MAX(cell->all_s - cell->wait_s, 0);
        time->work_s += work_s / sharers;
        time->wait_s += (cell->all_s - work_s) / sharers;
        time->uneven_s = MAX(time->uneven_s, work_s);
    }
    free(counting->cells.items);
    counting->cells = (__typeof__(counting->cells)){0};
    pair_numbering_free(&counting->cell_keys);
}

routine_times routine_times_of(const struct report *report, enum routine_kind kind, int threads,
                               struct text_numbering *names)
{
    struct counting counting = {
        .selection = &report->selection,
        .kind = kind,
        .names = names,
        .places = alloc_zeroed(report->profile->contexts.count, sizeof *counting.places)};
    routine_times times = {0};
    double ranks = (double)report->selection.processes.count;
    ARRAY_EACH (process, &report->selection.processes) {
        count_rank(&counting, *process);
        end_rank(&counting, &times, kind == ROUTINE_REGION ? ranks : ranks * threads);
    }
    ARRAY_EACH (time, &times)
        time->uneven_s = MAX(time->uneven_s - time->work_s, 0);
    free(counting.places);
    return times;
}

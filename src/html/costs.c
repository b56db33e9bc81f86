/* The costs of each group of ranks by thread and context, and its samples by slice of time. */
#include "base/alloc.h"
#include "base/progress.h"
#include "html/columns.h"
#include "html/writers.h"
#include "profile/packed.h"
#include "profile/trace.h"
#include "views/counter_sums.h"
#include "views/imported.h"

/* A row takes about 7 bytes of the page. */
enum { MOST_GROUPS = 1024, MOST_COST_ROWS = 600000, MOST_SAMPLE_ROWS = 400000 };
enum { MOST_SLICES = 512, FEWEST_SLICES = 32, COARSENING = 4 };

enum kind { CPU, OFF_CPU, IDLE, MPI, WAIT, LOCK, HEAP, ALLOCATED, REGION, STATED, KIND_COUNT };

static const char *const kind_names[KIND_COUNT] = {
    "cpu", "off_cpu", "idle", "mpi", "wait", "lock", "heap", "allocated", "region", "stated"};

struct grain {
    size_t group_ranks, slice_count;
    struct trace_summary run;
    size_t cost_rows, sample_rows; /* made so far */
};

/* By a kind or a slice, a thread and a context. */
struct sums {
    struct pair_numbering keys;
    ARRAY(uint64_t) values;
};

static void add(struct sums *sums, uint64_t part, uint32_t thread, uint32_t context, uint64_t value)
{
    uint32_t key = pair_number(&sums->keys, part << 32 | thread, context);
    ARRAY_EXTEND(&sums->values, (size_t)key + 1);
    sums->values.items[key] += value;
}

static void sums_free(struct sums *sums)
{
    pair_numbering_free(&sums->keys);
    free(sums->values.items);
}

static enum kind kind_of(const struct selection *selection, const struct profile_process *process,
                         const struct cost *cost)
{
    switch (cost->metric) {
    case METRIC_BLOCKED_NS:
        return selection_counts_off_cpu(selection, process, cost->thread) ? OFF_CPU : IDLE;
    case METRIC_MPI_NS:
        return MPI;
    case METRIC_HEAP_PEAK_BYTES:
        return HEAP;
    case METRIC_HEAP_ALLOCATED_BYTES:
        return ALLOCATED;
    case METRIC_REGION_SELF_NS:
        return profile_has_only_regions(selection->profile) ? REGION : KIND_COUNT;
    case METRIC_STATED_TOTAL:
        return STATED;
    default:
        return cost_is_cpu_time(cost) ? CPU : KIND_COUNT;
    }
}

static void add_costs(struct sums *sums, const struct selection *selection,
                      const struct profile_process *process)
{
    size_t count;
    struct cost *costs = selection_costs(selection, process, &count);
    for (size_t i = 0; i < count; i++) {
        enum kind kind = kind_of(selection, process, &costs[i]);
        if (kind != KIND_COUNT && costs[i].value)
            add(sums, kind, costs[i].thread, costs[i].context, costs[i].value);
    }
    free(costs);
    struct wait *waits = profile_waits(selection->profile, process, &count);
    for (size_t i = 0; i < count; i++)
        add(sums, waits[i].reason == WAIT_LOCK ? LOCK : WAIT, waits[i].thread, waits[i].context,
            waits[i].ns);
    free(waits);
}

static uint64_t slice_ns(const struct grain *grain)
{
    return grain->run.end_ns / grain->slice_count + 1;
}

/* Only some samples keep their time, so they are scaled to stand for all of their thread's. */
static void add_samples(struct sums *sums, const struct grain *grain, struct profile *profile,
                        const struct profile_process *process)
{
    size_t count;
    struct timed_sample *samples =
        profile_unpack(profile, "SELECT timeline FROM process_data WHERE process = ?", process,
                       sizeof *samples, &count);
    double *weights = alloc_zeroed(process->threads.count + 1, sizeof *weights);
    uint64_t start_ns = process->started_epoch_ns - (uint64_t)process->mpi.clock_offset_ns -
                        grain->run.started_epoch_ns;
    for (size_t i = 0; i < count; i++)
        if (profile_is_place(profile, process, samples[i].context, samples[i].thread))
            weights[samples[i].thread] += (double)samples[i].weight_ns;
        else
            samples[i].weight_ns = 0;
    for (const struct timed_sample *at = samples; count && at < samples + count; at++) {
        if (!at->weight_ns)
            continue;
        double share = (double)at->weight_ns / weights[at->thread];
        uint64_t slice = (start_ns + at->since_start_ns) / slice_ns(grain);
        add(sums, slice < grain->slice_count ? slice : grain->slice_count - 1, at->thread,
            at->context, (uint64_t)(share * (double)process->threads.items[at->thread].sampled_ns));
    }
    free(weights);
    free(samples);
}

static json_t *cost_tables(const struct sums *sums)
{
    json_t *tables = json_object();
    for (size_t i = 0; i < sums->values.count; i++) {
        struct number_pair key = sums->keys.keys.items[i];
        const char *name = kind_names[key.first >> 32];
        if (!json_object_get(tables, name))
            json_object_set_new(tables, name, COLUMNS("thread", "context", "value"));
        COLUMNS_ADD(json_object_get(tables, name), (uint32_t)key.first, (json_int_t)key.second,
                    (json_int_t)sums->values.items[i]);
    }
    return tables;
}

static json_t *sample_table(const struct sums *sums)
{
    json_t *table = COLUMNS("slice", "thread", "context", "us");
    for (size_t i = 0; i < sums->values.count; i++) {
        struct number_pair key = sums->keys.keys.items[i];
        COLUMNS_ADD(table, (json_int_t)(key.first >> 32), (uint32_t)key.first,
                    (json_int_t)key.second, (json_int_t)(sums->values.items[i] + 500) / 1000);
    }
    return table;
}

/* Counters know no call paths, so they come by function. */
static json_t *counter_tables(const struct report *group, struct grain *grain)
{
    json_t *tables = json_array();
    if (!counter_set_of(group).count)
        return tables;
    struct counter_sums sums = counter_sums_make(group);
    for (size_t i = 0; i < sums.set.count; i++) {
        json_t *table = COLUMNS("function", "value");
        for (uint32_t function = 0; function < group->profile->functions.count; function++) {
            double events = sums.self[function].events[i] + 0.5;
            if (events >= 1)
                COLUMNS_ADD(table, function,
                            events < (double)INT64_MAX ? (json_int_t)events : INT64_MAX);
        }
        grain->cost_rows += json_array_size(json_object_get(table, "value"));
        row_set_text(table, "name", sums.set.items[i].name);
        json_array_append_new(tables, table);
    }
    counter_sums_free(&sums);
    return tables;
}

static json_t *make_group(const struct report *group, struct grain *grain)
{
    struct sums costs = {0}, samples = {0};
    json_t *ranks = json_array();
    ARRAY_EACH (process, &group->selection.processes) {
        json_array_append_new(ranks, json_integer((*process)->rank));
        add_costs(&costs, &group->selection, *process);
        add_samples(&samples, grain, group->selection.profile, *process);
    }
    grain->cost_rows += costs.values.count;
    grain->sample_rows += samples.values.count;
    json_t *row =
        json_pack("{so so so so}", "ranks", ranks, "costs", cost_tables(&costs), "samples",
                  sample_table(&samples), "counters", counter_tables(group, grain));
    sums_free(&costs);
    sums_free(&samples);
    return row;
}

/* Returns whether there were too many rows, and a coarser grain is left to try. */
static bool coarsen(struct grain *grain, size_t rank_count)
{
    bool many_samples = grain->sample_rows > MOST_SAMPLE_ROWS;
    if (many_samples && grain->slice_count > FEWEST_SLICES)
        grain->slice_count /= COARSENING;
    else if ((many_samples || grain->cost_rows > MOST_COST_ROWS) && grain->group_ranks < rank_count)
        grain->group_ranks *= COARSENING;
    else
        return false;
    grain->cost_rows = grain->sample_rows = 0;
    return true;
}

json_t *html_costs(const struct html_request *request)
{
    const struct report *report = request->report;
    size_t count = report->selection.processes.count;
    struct grain grain = {.group_ranks = count ? (count - 1) / MOST_GROUPS + 1 : 1,
                          .slice_count = MOST_SLICES,
                          .run = profile_trace_summary(report->profile)};
    json_t *groups = json_array();
    for (size_t first = 0; first < count;) {
        progress_show("adding up ranks", first, count);
        struct report group = *report;
        group.selection.processes.items += first;
        group.selection.processes.count =
            count - first < grain.group_ranks ? count - first : grain.group_ranks;
        json_array_append_new(groups, make_group(&group, &grain));
        first += group.selection.processes.count;
        if (coarsen(&grain, count)) {
            json_array_clear(groups);
            first = 0;
        }
    }
    progress_end();
    json_t *costs = json_pack("{so}", "groups", groups);
    row_set_seconds(costs, "duration_s", grain.run.end_ns);
    row_set_seconds(costs, "slice_s", slice_ns(&grain));
    return costs;
}

#include "scaling/series.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "views/notes.h"
#include "views/starvation.h"

static bool is_incomplete(const json_t *notes)
{
    static const char *const kinds[] = {"missing-ranks", "unfinished", "damaged-record",
                                        "damaged-profile"};
    JSON_EACH (note, notes)
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (row_text_is(note, "kind", kinds[i]))
                return true;
    return false;
}

static void measure(struct series *series, struct series_run *run, const struct report *report)
{
    const struct profile_process *first = report->selection.processes.items[0];
    struct measures *measures = &run->measures;
    measures->ranks =
        MAX((int)report->selection.processes.count, report->profile->run.expected_ranks);
    measures->threads = MAX(report->totals.working_threads, 1);
    measures->time = core_time_of(report, measures->threads);
    for (enum routine_kind kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        measures->routines[kind] =
            routine_times_of(report, kind, measures->threads, &series->names[kind]);
    bool has_ending = profile_holds(report->profile, HOLDS_ENDINGS);
    run->facts = json_object();
    row_set_text(run->facts, "name", report->run_name);
    row_set_text(run->facts, "program", first->program);
    row_set_text(run->facts, "command", first->command);
    row_set_text(run->facts, "ending",
                 has_ending ? endings_most_telling(report)->ending.label : NULL);
    run->notes = notes_gather(report);
    run->failed = has_ending && endings_any_failed(report);
    run->is_incomplete = is_incomplete(run->notes) || report_still_runs(report);
}

char *series_add_run(struct series *series, struct profile *profile, const char *name)
{
    static const struct selection_request everything = {0};
    if (text_number(&series->files, sqlite3_db_filename(profile->database, "main")) <
        series->runs.count)
        return NULL;
    struct report report = {.profile = profile, .run_name = name};
    char *problem = selection_make(&report.selection, profile, &everything);
    if (!problem && !report.selection.processes.count)
        problem = alloc_format("%s has no recorded process; hookline report says why", name);
    if (!problem &&
        !(profile_holds(profile, HOLDS_WALL_TIME) && selection_wall_ns(&report.selection)))
        problem = alloc_format("%s holds no wall time, which scaling is judged by; leave it out, "
                               "or compare it with hookline diff",
                               name);
    if (!problem) {
        report.totals = selection_sum(&report.selection);
        measure(series, ARRAY_ADD(&series->runs), &report);
    }
    free(report.selection.processes.items);
    return problem;
}

static int compare_sizes(const struct measures *a, const struct measures *b)
{
    return measures_cores(a) != measures_cores(b) ? COMPARE(measures_cores(a), measures_cores(b))
                                                  : COMPARE(a->threads, b->threads);
}

static bool is_unsound(const struct series_run *run)
{
    return run->failed || run->is_incomplete;
}

static int smallest_and_sound_first(const void *first, const void *second)
{
    const struct series_run *a = first, *b = second;
    int order = compare_sizes(&a->measures, &b->measures);
    return order ? order
           : is_unsound(a) != is_unsound(b)
               ? COMPARE(is_unsound(a), is_unsound(b))
               : COMPARE(a->measures.time.wall_s, b->measures.time.wall_s);
}

static void blend(double *mean, double value, size_t count)
{
    *mean += (value - *mean) / (double)count;
}

static void blend_routines(routine_times *mean, routine_times *times, size_t names, size_t count)
{
    ARRAY_EXTEND(mean, names);
    ARRAY_EXTEND(times, names);
    for (size_t name = 0; name < names; name++) {
        blend(&mean->items[name].work_s, times->items[name].work_s, count);
        blend(&mean->items[name].wait_s, times->items[name].wait_s, count);
        blend(&mean->items[name].uneven_s, times->items[name].uneven_s, count);
    }
}

static void add_repeat(const struct series *series, struct series_size *size, struct measures *run)
{
    struct core_time *mean = &size->mean.time;
    size_t count = ++size->run_count;
    size->slowest_s = run->time.wall_s;
    blend(&mean->wall_s, run->time.wall_s, count);
    blend(&mean->starved_s, run->time.starved_s, count);
    for (size_t part = 0; part < PART_COUNT; part++)
        blend(&mean->parts_s[part], run->time.parts_s[part], count);
    mean->is_divided &= run->time.is_divided;
    mean->has_mpi &= run->time.has_mpi;
    mean->has_openmp &= run->time.has_openmp;
    for (size_t kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        blend_routines(&size->mean.routines[kind], &run->routines[kind],
                       series->names[kind].texts.count, count);
}

char *series_find_sizes(struct series *series)
{
    ARRAY_SORT(&series->runs, smallest_and_sound_first);
    struct series_size *size = NULL;
    ARRAY_EACH (run, &series->runs) {
        struct measures *measures = &run->measures;
        if (!size || compare_sizes(&size->mean, measures)) {
            size = ARRAY_ADD(&series->sizes);
            *size = (struct series_size){.mean = {.ranks = measures->ranks,
                                                  .threads = measures->threads,
                                                  .time = measures->time},
                                         .fastest_s = measures->time.wall_s,
                                         .is_unsound = is_unsound(run)};
        }
        run->is_left_out = is_unsound(run) && !size->is_unsound;
        if (!run->is_left_out)
            add_repeat(series, size, measures);
    }
    long cores = size ? measures_cores(&size->mean) : 0;
    if (size && cores > measures_cores(&series->sizes.items->mean))
        return NULL;
    return alloc_format("every run used %ld core%s (ranks x threads), and scaling needs two "
                        "sizes; record another, or compare these with hookline diff",
                        cores, plural((uint64_t)cores));
}

static void free_measures(struct measures *measures)
{
    for (size_t kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        free(measures->routines[kind].items);
}

void series_free(struct series *series)
{
    ARRAY_EACH (run, &series->runs) {
        free_measures(&run->measures);
        json_decref(run->facts);
        json_decref(run->notes);
    }
    ARRAY_EACH (size, &series->sizes)
        free_measures(&size->mean);
    for (size_t kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        text_numbering_free(&series->names[kind]);
    text_numbering_free(&series->files);
    free(series->runs.items);
    free(series->sizes.items);
}

bool measures_are_starved(const struct measures *measures)
{
    return starvation_is_notable(measures->time.starved_s, measures->time.wall_s);
}

double series_ideal_share(const struct series *series, const struct measures *measures)
{
    return series->weak ? 1
                        : (double)measures_cores(&series->sizes.items->mean) /
                              (double)measures_cores(measures);
}

double series_efficiency(const struct series *series, const struct measures *measures)
{
    return series->sizes.items->mean.time.wall_s * series_ideal_share(series, measures) /
           measures->time.wall_s;
}

struct size_name series_size_name(const struct series *series, const struct measures *measures)
{
    bool has_ranks = false, has_threads = false;
    ARRAY_EACH (size, &series->sizes) {
        has_ranks |= size->mean.ranks > 1;
        has_threads |= size->mean.threads > 1;
    }
    struct size_name name;
    int count = has_ranks ? measures->ranks : measures->threads;
    int length = snprintf(name.text, sizeof name.text, "%d %s%s", count,
                          has_ranks ? "rank" : "thread", plural((uint64_t)count));
    if (has_ranks && has_threads)
        snprintf(name.text + length, sizeof name.text - (size_t)length, " x %d thread%s",
                 measures->threads, plural((uint64_t)measures->threads));
    return name;
}

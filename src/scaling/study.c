#include "scaling/study.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "views/notes.h"

#define STARVED_SHARE 0.1
#define LEAST_STARVED_S 0.05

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

static void measure(struct study *study, struct study_run *run, const struct report *report)
{
    const struct profile_process *first = report->selection.processes.items[0];
    struct measures *measures = &run->measures;
    measures->ranks =
        MAX((int)report->selection.processes.count, report->profile->run.expected_ranks);
    measures->threads = MAX(report->totals.working_threads, 1);
    measures->time = core_time_of(report, measures->threads);
    for (enum routine_kind kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        measures->routines[kind] =
            routine_times_of(report, kind, measures->threads, &study->names[kind]);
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

char *study_add_run(struct study *study, struct profile *profile, const char *name)
{
    static const struct selection_request everything = {0};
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
        measure(study, ARRAY_ADD(&study->runs), &report);
    }
    free(report.selection.processes.items);
    return problem;
}

static int compare_sizes(const struct measures *a, const struct measures *b)
{
    return measures_cores(a) != measures_cores(b) ? COMPARE(measures_cores(a), measures_cores(b))
                                                  : COMPARE(a->threads, b->threads);
}

static bool is_unsound(const struct study_run *run)
{
    return run->failed || run->is_incomplete;
}

static int smallest_and_sound_first(const void *first, const void *second)
{
    const struct study_run *a = first, *b = second;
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

static void add_repeat(const struct study *study, struct study_size *size, struct measures *run)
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
                       study->names[kind].texts.count, count);
}

char *study_find_sizes(struct study *study)
{
    ARRAY_SORT(&study->runs, smallest_and_sound_first);
    struct study_size *size = NULL;
    ARRAY_EACH (run, &study->runs) {
        struct measures *measures = &run->measures;
        if (!size || compare_sizes(&size->mean, measures)) {
            size = ARRAY_ADD(&study->sizes);
            *size = (struct study_size){.mean = {.ranks = measures->ranks,
                                                 .threads = measures->threads,
                                                 .time = measures->time},
                                        .fastest_s = measures->time.wall_s,
                                        .is_unsound = is_unsound(run)};
        }
        run->is_left_out = is_unsound(run) && !size->is_unsound;
        if (!run->is_left_out)
            add_repeat(study, size, measures);
    }
    long cores = size ? measures_cores(&size->mean) : 0;
    if (size && cores > measures_cores(&study->sizes.items->mean))
        return NULL;
    return alloc_format("all %zu runs used %ld core%s (ranks x threads), and scaling needs two "
                        "sizes; record another, or compare these with hookline diff",
                        study->runs.count, cores, plural((uint64_t)cores));
}

static void free_measures(struct measures *measures)
{
    for (size_t kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        free(measures->routines[kind].items);
}

void study_free(struct study *study)
{
    ARRAY_EACH (run, &study->runs) {
        free_measures(&run->measures);
        json_decref(run->facts);
        json_decref(run->notes);
    }
    ARRAY_EACH (size, &study->sizes)
        free_measures(&size->mean);
    for (size_t kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        text_numbering_free(&study->names[kind]);
    free(study->runs.items);
    free(study->sizes.items);
}

bool measures_are_starved(const struct measures *measures)
{
    return measures->time.starved_s > MAX(STARVED_SHARE * measures->time.wall_s, LEAST_STARVED_S);
}

double study_ideal_share(const struct study *study, const struct measures *measures)
{
    return study->weak ? 1
                       : (double)measures_cores(&study->sizes.items->mean) /
                             (double)measures_cores(measures);
}

double study_efficiency(const struct study *study, const struct measures *measures)
{
    return study->sizes.items->mean.time.wall_s * study_ideal_share(study, measures) /
           measures->time.wall_s;
}

struct size_name study_size_name(const struct study *study, const struct measures *measures)
{
    bool has_ranks = false, has_threads = false;
    ARRAY_EACH (size, &study->sizes) {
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

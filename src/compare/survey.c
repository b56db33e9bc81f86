/* A first look at each run: what ran, and whether its figures are those of a whole run. */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "compare/amount.h"
#include "compare/study.h"
#include "views/attached.h"
#include "views/notes.h"
#include "views/overall.h"
#include "views/region_estimates.h"
#include "views/starvation.h"

#define LEAST_OTHER_S 0.05
#define LEAST_OTHER_SHARE 0.02

/* A copy of a recorded run is the same run. Imported ones may be alike in all but their file. */
static char *identify(const struct report *report, bool imported)
{
    const struct profile_process *first = report->selection.processes.items[0];
    if (imported)
        return alloc_text(sqlite3_db_filename(report->profile->database, "main"));
    return alloc_format("%s %d %" PRIu64, first->node, first->pid, first->started_epoch_ns);
}

static bool is_repeated(struct study *study, const struct studied_run *run)
{
    const struct studied_run *twin = NULL;
    ARRAY_EACH (other, &study->runs)
        twin = strcmp(other->identity, run->identity) == 0 ? other : twin;
    if (twin && twin->side == run->side)
        STUDY_WARN(study, "same-run", "%s is the same run as %s, and counts once.", run->name,
                   twin->name);
    else if (twin)
        STUDY_WARN(study, "same-run", "%s is on both sides, so it is compared with itself.",
                   run->name);
    return twin && twin->side == run->side;
}

static char *find_failure(const struct report *report)
{
    const struct profile_run *run = &report->profile->run;
    const struct profile_process *telling = endings_most_telling(report);
    if (endings_any_failed(report))
        return alloc_format("failed (%s)", telling->ending.label);
    if (run->signal)
        return alloc_format("was ended by signal %d", run->signal);
    if (run->exit_code > 0)
        return alloc_format("failed (exit %d)", run->exit_code);
    if (report_is_attached(report))
        return alloc_text("covers only the time for which Hookline was attached");
    if (report->profile->job_goes_on || telling->ending.blame == BLAME_NOT_ENDED)
        return alloc_text("was not seen to end");
    return NULL;
}

static void read_notes(struct study *study, struct studied_run *run, const struct report *report)
{
    static const struct {
        const char *kind, *flaw;
    } flaws[] = {{"damaged-record", "has a damaged record"},
                 {"damaged-profile", "has a damaged profile"},
                 {"missing-ranks", "lacks some of its ranks"},
                 {"unfinished", "was not seen to end"}};
    json_t *notes = notes_gather(report);
    JSON_EACH (note, notes) {
        const char *kind = row_text(note, "kind");
        for (size_t i = 0; i < COUNT_OF(flaws) && !run->flaw; i++)
            if (strcmp(kind, flaws[i].kind) == 0)
                run->flaw = alloc_text(flaws[i].flaw);
        study->is_script |= !strcmp(kind, "other-processes") || !strcmp(kind, "later-launches");
        if (json_is_true(json_object_get(note, "loud")) || !strcmp(kind, "later-launches") ||
            !strcmp(kind, ESTIMATE_NOTE))
            STUDY_WARN(study, kind, "%s: %s", run->name, row_text(note, "text"));
    }
    json_decref(notes);
}

/* A share too small for the report to mention can still decide a gate. MPI's launcher is no work.
 */
static void note_other_processes(struct study *study, const struct report *report)
{
    double others_s = (double)overall_other_work(report->profile).cpu_ns / 1e9;
    if (study->is_script || report->selection.processes.items[0]->flags & PROCESS_MPI_STARTED ||
        others_s <
            LEAST_OTHER_S + LEAST_OTHER_SHARE * (double)cpu_time_ns(report->totals.cpu) / 1e9)
        return;
    study->is_script = true;
    STUDY_WARN(
        study, "other-processes",
        "%s: other processes used %s of CPU time, which only the time of the command includes.",
        report->run_name, amount(others_s, UNIT_SECONDS).text);
}

static void describe(json_t *row, const struct studied_run *run, const struct report *report)
{
    const struct profile_process *first = report->selection.processes.items[0];
    uint64_t wall_ns = selection_lifetime_ns(&report->selection);
    row_set_text(row, "name", run->name);
    row_set_text(row, "program", *first->program ? first->program : NULL);
    row_set_text(row, "command", *first->command ? first->command : NULL);
    row_set_text(row, "host", *first->node ? first->node : NULL);
    row_set_count(row, "ranks", run->ranks);
    row_set_count_if(row, "threads", profile_holds(report->profile, HOLDS_THREADS),
                     (uint64_t)run->threads);
    json_object_set_new(row, "wall_s", wall_ns ? json_real((double)wall_ns / 1e9) : json_null());
    row_set_text(row, "flaw", run->flaw);
}

static double sample_seconds(const struct report *report)
{
    const struct process_totals *totals = &report->totals;
    uint64_t period_ns = report->selection.processes.items[0]->sample_period_ns;
    uint64_t weight_ns = totals->samples ? totals->sampled_ns / totals->samples : 0;
    return (double)(weight_ns > period_ns ? weight_ns : period_ns) / 1e9;
}

static void note_starvation(struct studied_run *run, const struct selection *selection)
{
    run->wall_s = (double)selection_wall_ns(selection) / 1e9;
    run->starved_s = starvation_seconds(selection) / (double)run->ranks / run->threads;
}

void survey_run(struct study *study, enum side side, const struct report *report)
{
    const struct selection *selection = &report->selection;
    struct studied_run run = {.name = report->run_name,
                              .side = side,
                              .ranks = selection->processes.count,
                              .threads = report->totals.working_threads,
                              .sample_s = sample_seconds(report),
                              .imported = profile_is_imported(report->profile)};
    run.identity = identify(report, run.imported);
    if (is_repeated(study, &run)) {
        free(run.identity);
        return;
    }
    ARRAY_EACH (process, &selection->processes)
        run.paused |= (*process)->paused_ns > 0;
    run.always_paused = run.paused && !selection_wall_ns(selection);
    run.threads += !run.threads;
    note_starvation(&run, selection);
    run.tool = alloc_text(run.imported ? report->profile->origin.tool : "Hookline");
    study->mixes_tools |= study->runs.count && strcmp(study->runs.items[0].tool, run.tool) != 0;
    run.flaw = run.imported ? NULL : find_failure(report);
    read_notes(study, &run, report);
    note_other_processes(study, report);
    describe(table_add_row(json_object_get(study->result, side_name(side))), &run, report);
    matching_note_builds(study, side, report->profile);
    run.has_paths = profile_holds(report->profile, HOLDS_CALL_PATHS);
    study->is_flat |= study->runs.count && study->runs.items[0].has_paths != run.has_paths;
    study->run_counts[side]++;
    ARRAY_PUSH(&study->runs, run);
}

/* The clock goes on during a pause, but nothing else is measured. Runs that all pause, as a program
 * does that leaves out its start-up, are alike. */
char *survey_find_obstacle(const struct study *study)
{
    bool covers_pauses =
        study_quantity(study, study->judged)->basis == BASIS_WALL || study->judged == Q_MEMORY;
    bool all_pause = true;
    ARRAY_EACH (run, &study->runs) {
        if (run->flaw)
            return alloc_format("%s %s", run->name, run->flaw);
        all_pause &= run->paused;
    }
    ARRAY_EACH (run, &study->runs)
        if (run->paused && !covers_pauses && (!all_pause || run->always_paused))
            return alloc_format("%s was paused, and its figures lack that time", run->name);
    return NULL;
}

#include "scaling/warnings.h"

#include <string.h>

#include "views/notes.h"
#include "views/region_estimates.h"

#define NOISY_SPREAD 0.2

enum { NAMED_LIMIT = 3 };

static const char *name_of(const struct series_run *run)
{
    return row_text(run->facts, "name");
}

/* The share of the first's work that lies in routines which the second has too; -1 if unknown. */
static double shared_work(const struct measures *first, const struct measures *second)
{
    double all_s = 0, shared_s = 0, other_s = 0;
    for (size_t kind = 0; kind < ROUTINE_KIND_COUNT; kind++)
        for (size_t name = 0;
             name < first->routines[kind].count && name < second->routines[kind].count; name++) {
            double work_s = first->routines[kind].items[name].work_s;
            all_s += work_s;
            other_s += second->routines[kind].items[name].work_s;
            shared_s += second->routines[kind].items[name].work_s > 0 ? work_s : 0;
        }
    return all_s > 0.2 && other_s > 0.05 ? shared_s / all_s : -1;
}

static bool differs(const struct series_run *first, const struct series_run *second,
                    const char *key)
{
    const char *a = row_text(first->facts, key), *b = row_text(second->facts, key);
    return a && b && *a && *b && strcmp(a, b) != 0;
}

static void note_programs(json_t *notes, const struct series *series)
{
    const struct series_run *base = series->runs.items, *other_command = NULL;
    ARRAY_EACH (run, &series->runs) {
        double shared = run->is_left_out ? 1 : shared_work(&base->measures, &run->measures);
        if (differs(base, run, "program") ? shared < 0.5 : shared >= 0 && shared < 0.1) {
            notes_add(notes, "unrelated", NOTE_LOUD,
                      "%s (%s) and %s (%s) seem to be runs of different programs, so comparing "
                      "their times may mean nothing.",
                      name_of(base), row_text(base->facts, "program"), name_of(run),
                      row_text(run->facts, "program"));
            return;
        }
        if (!other_command && differs(base, run, "command"))
            other_command = run;
    }
    if (other_command && !series->weak)
        notes_add(notes, "commands-differ", NOTE_QUIET,
                  "The commands of %s and %s differ. If the problem grows with the cores, add "
                  "--weak.",
                  name_of(base), name_of(other_command));
}

static void note_unsound_runs(json_t *notes, const struct series *series)
{
    size_t count = 0;
    ARRAY_EACH (run, &series->runs) {
        if (!(run->failed || run->is_incomplete) || ++count > NAMED_LIMIT)
            continue;
        const char *outcome =
            run->is_left_out ? "it is left out" : "its time may not be that of the whole job";
        if (run->failed)
            notes_add(notes, "failed-run", NOTE_LOUD, "%s failed (%s), so %s.", name_of(run),
                      row_text(run->facts, "ending"), outcome);
        else
            notes_add(notes, "incomplete-run", NOTE_LOUD,
                      "%s is incomplete (hookline report says how), so %s.", name_of(run), outcome);
    }
    if (count > NAMED_LIMIT)
        notes_add(notes, "failed-run", NOTE_LOUD,
                  "%zu more failed or are incomplete; --format json lists them.",
                  count - NAMED_LIMIT);
}

/* Each kind once, from the first run that has it. */
static void pass_on_notes(json_t *notes, const struct series *series)
{
    json_t *seen = json_object();
    ARRAY_EACH (run, &series->runs)
        JSON_EACH (note, run->notes) {
            const char *kind = row_text(note, "kind");
            bool loud = json_is_true(json_object_get(note, "loud"));
            if (run->failed || run->is_incomplete || json_object_get(seen, kind) ||
                !(loud || strcmp(kind, ESTIMATE_NOTE) == 0))
                continue;
            json_object_set_new(seen, kind, json_true());
            notes_add(notes, kind, loud, "%s: %s", name_of(run), row_text(note, "text"));
        }
    json_decref(seen);
}

static void note_starving(json_t *notes, const struct series *series)
{
    const struct measures *first = NULL;
    size_t count = 0;
    ARRAY_EACH (size, &series->sizes)
        if (measures_are_starved(&size->mean) && !count++)
            first = &size->mean;
    if (first)
        notes_add(notes, "oversubscribed", NOTE_LOUD,
                  "Cores were oversubscribed, or busy with other work: with %s, threads waited for "
                  "one %s of the time%s. That time is in no function. Give each thread a core of "
                  "its own.",
                  series_size_name(series, first).text,
                  figure_percent(first->time.starved_s, first->time.wall_s).text,
                  count > 1 ? " (the table marks the other sizes)" : "");
}

static void note_repeats(json_t *notes, const struct series *series)
{
    size_t noisy = 0, single = 0;
    ARRAY_EACH (size, &series->sizes) {
        const struct core_time *time = &size->mean.time;
        struct size_name name = series_size_name(series, &size->mean);
        if (size->slowest_s - size->fastest_s > NOISY_SPREAD * time->wall_s &&
            ++noisy <= NAMED_LIMIT)
            notes_add(notes, "noisy", NOTE_QUIET,
                      "The runs with %s took from %s to %s, so their mean is rough.", name.text,
                      figure_time(size->fastest_s * 1e9).text,
                      figure_time(size->slowest_s * 1e9).text);
        single += size->run_count == 1;
    }
    if (single)
        notes_add(notes, "no-repeats", NOTE_QUIET,
                  "%s only one run, so run-to-run noise is unknown; repeats are averaged.",
                  single == series->sizes.count ? "Each size has"
                  : single == 1                 ? "One size has"
                                                : "Some sizes have");
}

json_t *warnings_gather(const struct series *series)
{
    json_t *notes = json_array();
    note_programs(notes, series);
    note_unsound_runs(notes, series);
    pass_on_notes(notes, series);
    note_starving(notes, series);
    note_repeats(notes, series);
    return notes;
}

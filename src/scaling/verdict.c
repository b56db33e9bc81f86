#include "scaling/verdict.h"

#include <string.h>

#include "base/alloc.h"
#include "format/sync.h"
#include "scaling/losses.h"

/* Below this, the POP Centre of Excellence takes an efficiency to be worth mending. */
#define GOOD_EFFICIENCY 0.8
#define SUSPECT_EFFICIENCY 1.25
#define NOTABLE_PART_OF_LOSS 0.15

static const struct cause {
    const char *kind, *label;
    const char *evidence; /* the key in which a routine shows it */
    const char *lead_in;  /* to that routine's name */
} causes[PART_COUNT] = {
    [PART_COMPUTATION] = {"computation", "more computation", "work_s", "most of all in"},
    [PART_START_AND_END] = {"start-and-end", "starting and ending MPI", NULL, NULL},
    [PART_RANK_IMBALANCE] = {"rank-imbalance", "imbalance between ranks", "uneven_s",
                             "which wait while the busiest is in"},
    [PART_COMMUNICATION] = {"communication", "MPI communication", "wait_s", "most of all in"},
    [PART_SERIAL] = {"serial", "serial code", "uneven_s", "as threads idle while one is in"},
    [PART_THREAD_IMBALANCE] = {"thread-imbalance", "imbalance between threads", "uneven_s",
                               "which wait while the busiest is in"},
    [PART_SYNCHRONISATION] = {"synchronisation", "OpenMP barriers and locks", "wait_s",
                              "most of all in"},
    [PART_IDLE_THREADS] = {"idle-threads", "idle threads", "wait_s", "most of all in"},
};

/* Takes over the text. */
static void say(json_t *sentences, char *text)
{
    json_array_append_new(sentences, json_from_text(text));
    free(text);
}

static struct figure time_text(double seconds)
{
    return figure_time(seconds * 1e9);
}

const struct series_size *verdict_stop(const struct series *series)
{
    ARRAY_EACH (size, &series->sizes)
        if (measures_cores(&size->mean) > measures_cores(&series->sizes.items->mean) &&
            series_efficiency(series, &size->mean) < GOOD_EFFICIENCY)
            return size;
    return NULL;
}

json_t *verdict_causes(const struct series *series, const struct measures *measures)
{
    if (!losses_are_divided(series, measures))
        return json_null();
    json_t *rows = json_array();
    for (enum time_part part = 0; part < PART_COUNT; part++)
        json_array_append_new(rows, json_pack("{ss ss sf}", "kind", causes[part].kind, "label",
                                              causes[part].label, "lost_s",
                                              loss_of_part(series, measures, part)));
    return rows;
}

/* A function's name tells which kind of wait it is. */
static bool can_show(enum time_part part, const char *name)
{
    bool is_mpi = !strncmp(name, "MPI_", 4) || !strncmp(name, "PMPI_", 5);
    if (part == PART_COMMUNICATION)
        return is_mpi && strncmp(name, "MPI_Init", 8) != 0 &&
               strncmp(name, "MPI_Finalize", 12) != 0;
    return !is_mpi && strcmp(name, sync_name(SYNC_IDLE)) != 0;
}

/* None, unless it accounts for a fair part of the loss. */
static const char *culprit(const json_t *routines, enum time_part part, double lost_s)
{
    const char *key = causes[part].evidence, *name = NULL;
    double most_s = NOTABLE_PART_OF_LOSS * lost_s;
    JSON_EACH (row, routines)
        if (key && row_number(row, key) > most_s && can_show(part, row_text(row, "name"))) {
            most_s = row_number(row, key);
            name = row_text(row, "name");
        }
    return name;
}

/* Time without a core looks like computation, so `starved_s` is taken from that. */
static void say_causes(json_t *sentences, const struct series *series,
                       const struct measures *measures, double starved_s)
{
    json_t *routines = losses_by_routine(series, measures, ROUTINE_FUNCTION);
    json_t *parts = verdict_causes(series, measures);
    JSON_EACH (row, parts)
        row_set_count(row, "part", row_index);
    json_object_set_new(json_array_get(parts, PART_COMPUTATION), "lost_s",
                        json_real(loss_of_part(series, measures, PART_COMPUTATION) - starved_s));
    rows_sort(parts, "lost_s");
    JSON_EACH (row, parts) {
        enum time_part part = (enum time_part)row_number(row, "part");
        double lost_s = row_number(row, "lost_s");
        if ((row_index || starved_s > 0) &&
            lost_s < NOTABLE_PART_OF_LOSS * loss_in_all(series, measures))
            break;
        const char *name = culprit(routines, part, lost_s);
        char *where = name ? alloc_format(", %s %s", causes[part].lead_in, name) : alloc_text("");
        say(sentences,
            alloc_format("%s goes to %s%s.", time_text(lost_s).text, causes[part].label, where));
        free(where);
    }
    json_decref(parts);
    json_decref(routines);
}

static void say_worst_routine(json_t *sentences, const struct series *series,
                              const struct measures *measures)
{
    json_t *rows = losses_by_routine(series, measures, ROUTINE_REGION);
    if (!json_array_size(rows)) {
        json_decref(rows);
        rows = losses_by_routine(series, measures, ROUTINE_FUNCTION);
    }
    const json_t *worst = json_array_get(rows, 0);
    if (row_number(worst, "harm_s") > 0)
        say(sentences,
            alloc_format("%s loses most: %s of work or waiting.", row_text(worst, "name"),
                         time_text(row_number(worst, "harm_s")).text));
    json_decref(rows);
}

static void say_why(json_t *sentences, const struct series *series, const struct series_size *size)
{
    const struct measures *measures = &size->mean;
    if (size->is_unsound || series->sizes.items->is_unsound) {
        say(sentences,
            alloc_text("That rests on a run that failed or is incomplete, so it may be wrong."));
        return;
    }
    double starved_s = measures_are_starved(measures) ? loss_by_starving(series, measures) : 0;
    if (starved_s > NOTABLE_PART_OF_LOSS * loss_in_all(series, measures))
        say(sentences, alloc_format("There were too few free cores: each thread lost %s waiting "
                                    "for one. Other losses may be part of that.",
                                    time_text(starved_s).text));
    else
        starved_s = 0;
    if (losses_are_divided(series, measures))
        say_causes(sentences, series, measures, starved_s);
    else
        say_worst_routine(sentences, series, measures);
}

static void say_loss(json_t *sentences, const struct series *series, const struct series_size *size,
                     const char *opening)
{
    const struct measures *measures = &size->mean;
    double lost_s = loss_in_all(series, measures);
    say(sentences, alloc_format("%s %s: efficiency is %s, and the run takes %s instead of %s.",
                                opening, series_size_name(series, measures).text,
                                figure_percent(series_efficiency(series, measures), 1).text,
                                time_text(measures->time.wall_s).text,
                                time_text(measures->time.wall_s - lost_s).text));
    say_why(sentences, series, size);
}

static void say_fastest(json_t *sentences, const struct series *series,
                        const struct series_size *largest)
{
    if (series->sizes.items->is_unsound || largest->is_unsound ||
        measures_are_starved(&largest->mean))
        return;
    const struct measures *fastest = &series->sizes.items->mean;
    ARRAY_EACH (size, &series->sizes)
        if (!size->is_unsound && size->mean.time.wall_s < fastest->time.wall_s)
            fastest = &size->mean;
    if (measures_cores(fastest) < measures_cores(&largest->mean))
        say(sentences, alloc_format("It is fastest with %s; more cores do not help.",
                                    series_size_name(series, fastest).text));
}

static void say_success(json_t *sentences, const struct series *series,
                        const struct series_size *size)
{
    double efficiency = series_efficiency(series, &size->mean);
    if (size->is_unsound || series->sizes.items->is_unsound) {
        say(sentences, alloc_format("Whether it scales to %s is not known, since runs failed or "
                                    "are incomplete.",
                                    series_size_name(series, &size->mean).text));
        return;
    }
    say(sentences, alloc_format("It scales well up to %s, where efficiency is %s.",
                                series_size_name(series, &size->mean).text,
                                figure_percent(efficiency, 1).text));
    if (efficiency > SUSPECT_EFFICIENCY)
        say(sentences, alloc_text("That is better than perfect: the data may now fit in the "
                                  "caches, or the smallest run was slowed or did other work."));
}

/* As when threads scale badly and ranks well. */
static void say_recovery(json_t *sentences, const struct series *series,
                         const struct series_size *stop)
{
    const struct series_size *good = NULL;
    ARRAY_EACH (size, &series->sizes)
        if (size > stop && !size->is_unsound &&
            series_efficiency(series, &size->mean) >= GOOD_EFFICIENCY)
            good = size;
    if (good && !series->sizes.items->is_unsound)
        say(sentences,
            alloc_format("With %s, though, efficiency is %s.",
                         series_size_name(series, &good->mean).text,
                         figure_percent(series_efficiency(series, &good->mean), 1).text));
}

json_t *verdict_sentences(const struct series *series)
{
    json_t *sentences = json_array();
    const struct series_size *base = series->sizes.items, *stop = verdict_stop(series);
    const struct series_size *good = stop ? stop - 1 : base + series->sizes.count - 1;
    if (measures_cores(&good->mean) > measures_cores(&base->mean))
        say_success(sentences, series, good);
    if (!stop)
        return sentences;
    say_loss(sentences, series, stop, "Scaling stops at");
    const struct series_size *telling = losses_telling_size(series);
    if (telling > stop && series_efficiency(series, &telling->mean) < GOOD_EFFICIENCY)
        say_loss(sentences, series, telling, "At");
    say_recovery(sentences, series, stop);
    if (!series->weak)
        say_fastest(sentences, series, telling);
    return sentences;
}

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

const struct study_size *verdict_stop(const struct study *study)
{
    ARRAY_EACH (size, &study->sizes)
        if (measures_cores(&size->mean) > measures_cores(&study->sizes.items->mean) &&
            study_efficiency(study, &size->mean) < GOOD_EFFICIENCY)
            return size;
    return NULL;
}

json_t *verdict_causes(const struct study *study, const struct measures *measures)
{
    if (!losses_are_divided(study, measures))
        return json_null();
    json_t *rows = json_array();
    for (enum time_part part = 0; part < PART_COUNT; part++)
        json_array_append_new(rows, json_pack("{ss ss sf}", "kind", causes[part].kind, "label",
                                              causes[part].label, "lost_s",
                                              loss_of_part(study, measures, part)));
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

static void say_causes(json_t *sentences, const struct study *study,
                       const struct measures *measures)
{
    json_t *routines = losses_by_routine(study, measures, ROUTINE_FUNCTION);
    json_t *parts = verdict_causes(study, measures);
    JSON_EACH (row, parts)
        row_set_count(row, "part", row_index);
    rows_sort(parts, "lost_s");
    JSON_EACH (row, parts) {
        enum time_part part = (enum time_part)row_number(row, "part");
        double lost_s = row_number(row, "lost_s");
        if (row_index && lost_s < NOTABLE_PART_OF_LOSS * loss_in_all(study, measures))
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

static void say_worst_routine(json_t *sentences, const struct study *study,
                              const struct measures *measures)
{
    json_t *rows = losses_by_routine(study, measures, ROUTINE_REGION);
    if (!json_array_size(rows)) {
        json_decref(rows);
        rows = losses_by_routine(study, measures, ROUTINE_FUNCTION);
    }
    const json_t *worst = json_array_get(rows, 0);
    if (row_number(worst, "harm_s") > 0)
        say(sentences, alloc_format("%s loses most: %s.", row_text(worst, "name"),
                                    time_text(row_number(worst, "harm_s")).text));
    say(sentences, alloc_text("These runs do not hold what tells waiting from work."));
    json_decref(rows);
}

static void say_why(json_t *sentences, const struct study *study, const struct study_size *size)
{
    const struct measures *measures = &size->mean;
    if (size->is_unsound || study->sizes.items->is_unsound) {
        say(sentences,
            alloc_text("That rests on a run that failed or is incomplete, so it may be wrong."));
        return;
    }
    double starved_s = measures_are_starved(measures) ? loss_by_starving(study, measures) : 0;
    if (starved_s > loss_in_all(study, measures) / 2)
        say(sentences, alloc_format("There were too few free cores: each thread waited %s for one.",
                                    time_text(measures->time.starved_s).text));
    else if (losses_are_divided(study, measures))
        say_causes(sentences, study, measures);
    else
        say_worst_routine(sentences, study, measures);
}

static void say_loss(json_t *sentences, const struct study *study, const struct study_size *size,
                     const char *opening)
{
    const struct measures *measures = &size->mean;
    double lost_s = loss_in_all(study, measures);
    say(sentences, alloc_format("%s %s: efficiency is %s, and the run takes %s instead of %s.",
                                opening, study_size_name(study, measures).text,
                                figure_percent(study_efficiency(study, measures), 1).text,
                                time_text(measures->time.wall_s).text,
                                time_text(measures->time.wall_s - lost_s).text));
    say_why(sentences, study, size);
}

static void say_fastest(json_t *sentences, const struct study *study,
                        const struct study_size *largest)
{
    if (study->sizes.items->is_unsound || largest->is_unsound ||
        measures_are_starved(&largest->mean))
        return;
    const struct measures *fastest = &study->sizes.items->mean;
    ARRAY_EACH (size, &study->sizes)
        if (!size->is_unsound && size->mean.time.wall_s < fastest->time.wall_s)
            fastest = &size->mean;
    if (measures_cores(fastest) < measures_cores(&largest->mean))
        say(sentences, alloc_format("It is fastest with %s; more cores do not help.",
                                    study_size_name(study, fastest).text));
}

static void say_success(json_t *sentences, const struct study *study, const struct study_size *size)
{
    double efficiency = study_efficiency(study, &size->mean);
    if (size->is_unsound || study->sizes.items->is_unsound) {
        say(sentences, alloc_format("Whether it scales to %s is not known, since runs failed or "
                                    "are incomplete.",
                                    study_size_name(study, &size->mean).text));
        return;
    }
    say(sentences,
        alloc_format("It scales well up to %s, where efficiency is %s.",
                     study_size_name(study, &size->mean).text, figure_percent(efficiency, 1).text));
    if (efficiency > SUSPECT_EFFICIENCY)
        say(sentences, alloc_text("That is better than perfect: the data may now fit in the "
                                  "caches, or the smallest run was slowed or did other work."));
}

json_t *verdict_sentences(const struct study *study)
{
    json_t *sentences = json_array();
    const struct study_size *base = study->sizes.items, *stop = verdict_stop(study);
    const struct study_size *good = stop ? stop - 1 : base + study->sizes.count - 1;
    if (measures_cores(&good->mean) > measures_cores(&base->mean))
        say_success(sentences, study, good);
    if (!stop)
        return sentences;
    say_loss(sentences, study, stop, "Scaling stops at");
    const struct study_size *telling = losses_telling_size(study);
    if (telling > stop && study_efficiency(study, &telling->mean) < GOOD_EFFICIENCY)
        say_loss(sentences, study, telling, "At");
    if (!study->weak)
        say_fastest(sentences, study, telling);
    return sentences;
}

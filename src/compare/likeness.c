/* How the two sides differ in what ran, and whether they are of one program at all. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "compare/change.h"
#include "views/notes.h"

enum { VALUES_SHOWN = 3, BUILD_ID_DIGITS = 12 };

#define LEAST_SHARED 0.2

/* The distinct values of a side's runs, as the keys of an object. */
static json_t *values_of(const struct study *study, enum side side, const char *key)
{
    json_t *values = json_object();
    JSON_EACH (run, json_object_get(study->result, side_name(side))) {
        char *text = row_text(run, key) ? alloc_text(row_text(run, key))
                                        : alloc_format("%.0f", row_number(run, key));
        if (!json_is_null(json_object_get(run, key)))
            json_object_set_new(values, text, json_true());
        free(text);
    }
    return values;
}

static void set_list(json_t *row, const char *key, json_t *values)
{
    char *list = alloc_text("");
    size_t count = 0;
    const char *value;
    json_t *unused;
    json_object_foreach (values, value, unused) {
        char *longer =
            alloc_format("%s%s%s", list, count ? ", " : "", count < VALUES_SHOWN ? value : "...");
        free(list);
        list = longer;
        if (count++ == VALUES_SHOWN)
            break;
    }
    row_set_text(row, key, list);
    free(list);
}

static json_t *add_difference(struct study *study, const char *what)
{
    json_t *row = table_add_row(json_object_get(study->result, "differences"));
    row_set_text(row, "what", what);
    return row;
}

static void warn_of_mixed_side(struct study *study, enum side side, const char *key, json_t *values)
{
    json_t *listed = json_object();
    set_list(listed, key, values);
    STUDY_WARN(study, "mixed-side",
               "The %s runs differ among themselves in %s (%s), which is taken for noise.",
               side_name(side), key, row_text(listed, key));
    json_decref(listed);
}

/* Returns whether they differ. A side with several values is the `mix_up`, if that is not NULL. */
static bool compare_fact(struct study *study, const char *key, const char *mix_up)
{
    json_t *values[] = {values_of(study, BASE, key), values_of(study, NEW, key)};
    bool differs = json_object_size(values[BASE]) && json_object_size(values[NEW]) &&
                   !json_equal(values[BASE], values[NEW]);
    json_t *row = differs ? add_difference(study, key) : NULL;
    for (enum side side = BASE; side < SIDE_COUNT; side++) {
        if (row)
            set_list(row, side_name(side), values[side]);
        if (mix_up && json_object_size(values[side]) > 1) {
            warn_of_mixed_side(study, side, key, values[side]);
            study->mix_up = mix_up;
        }
        json_decref(values[side]);
    }
    return differs;
}

static void compare_builds(struct study *study)
{
    const char *module;
    json_t *build;
    json_object_foreach (study->builds[BASE], module, build) {
        const char *ids[] = {json_string_value(build), row_text(study->builds[NEW], module)};
        if (!ids[NEW] || !*ids[BASE] || !*ids[NEW] || strcmp(ids[BASE], ids[NEW]) == 0)
            continue;
        json_t *row = add_difference(study, "build");
        for (enum side side = BASE; side < SIDE_COUNT; side++) {
            char *text = alloc_format("%s %.*s", module, BUILD_ID_DIGITS, ids[side]);
            row_set_text(row, side_name(side), text);
            free(text);
        }
    }
}

static bool is_in_any_program(const struct study *study, const char *name)
{
    return !strcmp(name, "main") || !strcmp(name, "MAIN__") || *name == '(' ||
           json_object_get(study->borrowed, name);
}

/* The share of a side's cost in routines that the other has too, or -1 if too little has names. */
static double shared_part(const struct study *study, enum side side)
{
    size_t cost = choice_of_cost(study);
    if (cost == NONE)
        return -1;
    const struct ledger *ledger = cost == Q_REGION_SELF ? &study->regions : &study->functions;
    double telling = 0, shared = 0;
    for (uint32_t row = 0; row < ledger->rows.count; row++) {
        if (is_in_any_program(study, ledger_name(ledger, row)))
            continue;
        struct change change = change_of_row(study, ledger, row, cost, 1);
        telling += change.means[side];
        if (change_row_is_in(study, ledger, row, side == BASE ? NEW : BASE))
            shared += change.means[side];
    }
    struct change whole = change_of_total(study, cost);
    double error = sqrt(whole.sides[side].known_variance);
    return telling > fmax(LEAST_SHARED * whole.means[side], 3 * error) ? shared / telling : -1;
}

/* Repeats that all differ are likely to do so in a seed, or in the name of their output. */
static void compare_commands_within(struct study *study, enum side side)
{
    json_t *values = values_of(study, side, "command");
    if (json_object_size(values) > 1 && json_object_size(values) < study->run_counts[side])
        warn_of_mixed_side(study, side, "command", values);
    json_decref(values);
}

/* The same runs on both sides are a trial of the gate; only some of them are a mistake. */
static void find_overlap(struct study *study)
{
    size_t shared = 0;
    ARRAY_EACH (run, &study->runs)
        ARRAY_EACH (other, &study->runs)
            shared += run->side != other->side && !strcmp(run->identity, other->identity);
    if (shared && shared < study->runs.count)
        study->mix_up = "some runs are on both sides";
}

static void compare_tools(struct study *study)
{
    const struct studied_run *first = study->runs.items, *unlike = NULL;
    ARRAY_EACH (run, &study->runs)
        unlike = strcmp(run->tool, first->tool) != 0 ? run : unlike;
    if (unlike)
        STUDY_WARN(study, "unlike-tools",
                   "%s was measured by %s and %s by %s. Those cover different parts of a run, so a "
                   "change may not be the program's.",
                   first->name, first->tool, unlike->name, unlike->tool);
}

void likeness_describe(struct study *study)
{
    compare_tools(study);
    find_overlap(study);
    compare_commands_within(study, BASE);
    compare_commands_within(study, NEW);
    bool renamed = compare_fact(study, "program", "the runs of one side are of several programs");
    compare_fact(study, "command", NULL);
    compare_fact(study, "host", NULL);
    compare_fact(study, "ranks", "the runs of one side have different numbers of ranks");
    compare_fact(study, "threads", NULL);
    compare_builds(study);
    if (json_equal(study->builds[BASE], study->builds[NEW]) && !renamed &&
        !study->runs.items[0].imported)
        return;
    double base = shared_part(study, BASE), new = shared_part(study, NEW);
    if (fmax(base, new) < LEAST_SHARED && (renamed || (base >= 0 && new >= 0)))
        STUDY_WARN(study, "unrelated",
                   "These look like runs of unrelated programs: they have %shardly a routine in "
                   "common.",
                   renamed ? "different names, and " : "");
}

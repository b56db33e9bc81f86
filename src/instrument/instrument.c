#include "instrument/instrument.h"

#include <string.h>

#include "base/alloc.h"
#include "instrument/balance.h"
#include "instrument/clean.h"
#include "instrument/placement.h"
#include "instrument/restrictions.h"

void outcome_remark(struct outcome *outcome, size_t line, char *text)
{
    ARRAY_PUSH(&outcome->remarks, (struct remark){line, text});
}

void outcome_free(struct outcome *outcome)
{
    ARRAY_EACH (remark, &outcome->remarks)
        free(remark->text);
    free(outcome->remarks.items);
    free(outcome->bytes.items);
    *outcome = (struct outcome){0};
}

static void give_up(struct outcome *outcome, size_t line, const char *verdict, const char *reason)
{
    struct outcome earlier = *outcome;
    *outcome = (struct outcome){.is_unreadable = true};
    outcome_free(&earlier);
    outcome_remark(outcome, line, alloc_format("the file is %s: %s", verdict, reason));
}

static bool read_units(struct structure *structure, const struct source *source,
                       const char *verdict, struct outcome *outcome)
{
    structure_read(structure, source);
    if (structure->scan.problem)
        give_up(outcome, structure->scan.problem_line, verdict, structure->scan.problem);
    else
        restrictions_apply(structure, source->interfaces);
    return !structure->scan.problem;
}

static bool is_procedure(const struct unit *unit)
{
    return unit->kind == UNIT_PROCEDURE && !unit->is_interface_body;
}

/* False if nothing suggests that the file is preprocessed. */
static bool add_include(const struct source *source, const struct scan *scan, const char *header,
                        edit_list *edits)
{
    bool is_preprocessed = source->is_preprocessed;
    ARRAY_EACH (statement, &scan->statements) {
        const char *name = syntax_after(statement->text, "#include");
        is_preprocessed |= *statement->text == '#' && syntax_name_length(statement->text + 1);
        if (name && (strstr(name, header) || syntax_after(name, "\"local.h\"")))
            return true;
    }
    edits_add(edits, (struct edit){.at = source_start(source),
                                   .text = alloc_format("#include \"%s\"", header)});
    return is_preprocessed;
}

/* The user's only copy is about to be replaced, so the way back is tried first. */
static bool can_restore(const struct source *source, const byte_array *changed)
{
    struct source after = *source;
    byte_array expected = {0}, restored = {0};
    after.bytes = changed->items;
    after.size = changed->count;
    clean_source(source, false, &expected);
    clean_source(&after, false, &restored);
    bool is_same = strcmp(expected.items, restored.items) == 0;
    free(expected.items);
    free(restored.items);
    return is_same;
}

void instrument_source(const struct source *source, const struct style *style,
                       bool keeps_line_numbers, struct outcome *outcome)
{
    struct structure structure;
    edit_list edits = {0};
    bool is_readable = read_units(&structure, source, "left alone", outcome);
    for (size_t i = 0; is_readable && i < structure.units.count; i++) {
        const struct unit *unit = &structure.units.items[i];
        if (!is_procedure(unit))
            continue;
        const char *reason = placement_plan(source, &structure, unit, style, &edits);
        outcome->hooked += !reason;
        if (reason)
            outcome_remark(outcome,
                           unit->overlong_line ? unit->overlong_line
                                               : unit->steps.items->statement->line,
                           alloc_format("%s is left alone: %s", unit->name, reason));
    }
    if (outcome->hooked && style->include &&
        !add_include(source, &structure.scan, style->include, &edits))
        give_up(outcome, 1, "left alone", "this style needs the preprocessor; name it .F90 or .F");
    if (outcome->hooked)
        edits_apply(&edits, source, keeps_line_numbers, &outcome->bytes);
    if (outcome->hooked && !keeps_line_numbers && !can_restore(source, &outcome->bytes))
        give_up(outcome, 1, "left alone", "--clean could not restore it exactly; try --compile");
    edits_truncate(&edits, 0);
    free(edits.items);
    structure_free(&structure);
}

void instrument_check(const struct source *source, const struct style *demanded,
                      struct outcome *outcome)
{
    struct structure structure;
    edit_list edits = {0};
    bool is_readable = read_units(&structure, source, "not checked", outcome);
    for (size_t i = 0; is_readable && i < structure.units.count; i++) {
        const struct unit *unit = &structure.units.items[i];
        if (is_procedure(unit) || unit->kind == UNIT_PROGRAM)
            balance_check(unit, outcome);
        if (demanded && is_procedure(unit) &&
            !placement_plan(source, &structure, unit, demanded, &edits))
            outcome_remark(outcome, unit->steps.items->statement->line,
                           alloc_format("%s has no hooks", unit->name));
        edits_truncate(&edits, 0);
    }
    free(edits.items);
    structure_free(&structure);
}

#include "instrument/placement.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

struct plan {
    const struct source *source;
    const struct structure *structure;
    const struct unit *unit;
    const struct style *style;
    edit_list *edits;
    size_t branch; /* of the END: every build that has the procedure has this */
    size_t last_label;
    const char *refusal;
};

static const char tangled[] = "a hook would fall inside a continued statement";

static bool is_lower_case(const struct plan *plan, const struct statement *statement)
{
    return islower((unsigned char)plan->source->bytes[statement->body]);
}

/* One of our own keywords, in the case of the statement that it stands beside. */
static char *in_case_of(const struct plan *plan, const struct statement *statement, char *text)
{
    for (char *at = text; *at && is_lower_case(plan, statement); at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

static void add(struct plan *plan, size_t at, const struct statement *like, size_t label,
                char *text)
{
    size_t indent = strchr("#!", *like->text) ? 0 : scan_column(plan->source, like->body);
    if (plan->source->is_fixed && indent < 6)
        indent = 6;
    edits_add(plan->edits, (struct edit){.at = at, .label = label, .indent = indent, .text = text});
}

static void add_hook(struct plan *plan, size_t at, const struct statement *like,
                     const char *pattern)
{
    add(plan, at, like, 0, style_hook(pattern, plan->unit->name));
}

static void add_jump(struct plan *plan, size_t at, const struct statement *like, size_t label)
{
    add(plan, at, like, 0, in_case_of(plan, like, alloc_format("GO TO %zu", label)));
}

static void add_target(struct plan *plan, size_t at, const struct statement *like, size_t label)
{
    add(plan, at, like, label, in_case_of(plan, like, alloc_text("CONTINUE")));
}

static void cut(struct plan *plan, size_t at, const struct statement *statement, char *text)
{
    size_t columns = plan->source->is_fixed ? plan->source->fixed_columns : FREE_COLUMNS;
    size_t column = scan_column(plan->source, at);
    if (column + strlen(text) > columns && (plan->source->is_fixed || column + 6 <= columns))
        plan->refusal = "a line has no room for a hook";
    if (!column || statement->is_tangled)
        plan->refusal = tangled;
    edits_add(
        plan->edits,
        (struct edit){.at = at, .ends_cut_line = true, .text = in_case_of(plan, statement, text)});
}

static size_t before(struct plan *plan, const struct statement *statement)
{
    if (statement->is_tangled || (statement->shares_line && statement->is_optional))
        plan->refusal = tangled;
    return statement->shares_line ? statement->start : statement->line_start;
}

/* Never the file's last statement, which is an END. */
static size_t after(struct plan *plan, const struct statement *statement)
{
    if (statement->is_tangled || statement->is_optional || statement[1].is_tangled)
        plan->refusal = tangled;
    return statement[1].shares_line ? before(plan, statement + 1) : statement->next_line;
}

/* A jump to the statement must pass the hook, so the label stays ahead of it, on a CONTINUE. */
static size_t after_label(struct plan *plan, const struct statement *statement)
{
    if (!statement->label)
        return before(plan, statement);
    cut(plan, statement->body, statement, alloc_text("CONTINUE"));
    return statement->body;
}

static size_t new_label(struct plan *plan)
{
    for (bool is_taken = true; is_taken;) {
        is_taken = false;
        plan->last_label--;
        ARRAY_EACH (step, &plan->unit->steps)
            is_taken |= step->statement->label == plan->last_label;
    }
    return plan->last_label;
}

static bool ends_loop(const struct plan *plan, const struct step *end)
{
    for (const struct step *step = plan->unit->steps.items; end->statement->label && step < end;
         step++) {
        const char *text = step->statement->text, *colon = text + syntax_name_length(text);
        if (step->kind == KIND_DO &&
            strtoul((*colon == ':' ? colon + 1 : text) + 2, NULL, 10) == end->statement->label)
            return true;
    }
    return false;
}

static void plan_guarded_return(struct plan *plan, const struct step *step)
{
    const struct statement *statement = step->statement;
    size_t at = statement->action, next = after(plan, statement);
    if (!at || source_line_at(plan->source, at).next != statement->next_line) {
        plan->refusal = tangled;
    } else if (!ends_loop(plan, step)) {
        cut(plan, at, statement, alloc_text("THEN"));
        add_hook(plan, at, statement, plan->style->end);
        plan->edits->items[plan->edits->count - 1].indent += 2;
        add(plan, next, statement, 0, in_case_of(plan, statement, alloc_text("END IF")));
    } else {
        /* A block cannot end a labelled DO, so the RETURN moves out of the loop. */
        size_t leave = new_label(plan), go_on = new_label(plan);
        cut(plan, at, statement, alloc_format("GO TO %zu", leave));
        add_jump(plan, at, statement, go_on);
        add_target(plan, at, statement, leave);
        add_hook(plan, at, statement, plan->style->end);
        add_target(plan, next, statement, go_on);
    }
}

static void plan_return(struct plan *plan, const struct step *step)
{
    const struct statement *statement = step->statement;
    const char *action = syntax_action(statement->text);
    if (strchr(action, '('))
        plan->refusal = "the expression of an alternate RETURN may call a function";
    else if (statement->is_optional)
        plan->refusal = "a RETURN is behind a sentinel such as !$";
    else if (action != statement->text)
        plan_guarded_return(plan, step);
    else if (ends_loop(plan, step))
        plan->refusal = "a RETURN ends a labelled DO";
    else
        add_hook(plan, after_label(plan, statement), statement, plan->style->end);
}

static bool follows_return(const struct step *step)
{
    return step[-1].kind == KIND_RETURN && syntax_after(step[-1].statement->text, "return");
}

/* Whoever falls through into an ENTRY is in the region already, and jumps over its hook. */
static void plan_entry(struct plan *plan, const struct step *step)
{
    const struct statement *statement = step->statement;
    size_t label = follows_return(step) ? 0 : new_label(plan), next = after(plan, statement);
    if (label)
        add_jump(plan, before(plan, statement), statement, label);
    add_hook(plan, next, statement, plan->style->begin);
    if (label)
        add_target(plan, next, statement, label);
}

/* Steps back to the place before `step` that every build passes, with no declaration after it. */
static size_t before_in_all_builds(struct plan *plan, const struct step *step)
{
    while (step[-1].kind == KIND_HINT ||
           (step->statement->branch != plan->branch && step[-1].kind == KIND_PREPROCESSOR))
        step--;
    if (step->statement->branch != plan->branch)
        plan->refusal = "an #if holds both declarations and what follows them";
    return before(plan, step->statement);
}

static void plan_start(struct plan *plan)
{
    const struct step *steps = plan->unit->steps.items, *first = steps + plan->unit->first_action;
    const struct step *declarations_end = first;
    for (const struct step *step = steps; step < first; step++) {
        if (step->is_header && plan->style->use)
            add(plan, after(plan, step->statement), step->statement, 0,
                alloc_text(plan->style->use));
        if (step->may_define_function && declarations_end == first)
            declarations_end = step;
    }
    if (plan->style->declaration)
        add(plan, before_in_all_builds(plan, declarations_end), declarations_end->statement, 0,
            alloc_text(plan->style->declaration));
    add_hook(plan, before_in_all_builds(plan, first), first->statement, plan->style->begin);
}

static void plan_end(struct plan *plan)
{
    const struct step *end = plan->unit->steps.items + plan->unit->body_end;
    const struct statement *last = plan->unit->steps.items[plan->unit->steps.count - 1].statement;
    if (last->label && end->kind == KIND_CONTAINS)
        plan->refusal = "a jump to its labelled END would pass over CONTAINS and the hook";
    else if (last->label)
        add_hook(plan, after_label(plan, last), last, plan->style->end);
    else if (!follows_return(end))
        add_hook(plan, before_in_all_builds(plan, end), end->statement, plan->style->end);
}

static void plan_body(struct plan *plan)
{
    const struct unit *unit = plan->unit;
    for (size_t i = unit->first_action; i < unit->body_end && !plan->refusal; i++) {
        const struct step *step = &unit->steps.items[i];
        if (step->kind == KIND_RETURN)
            plan_return(plan, step);
        else if (step->kind == KIND_ENTRY)
            plan_entry(plan, step);
        else if (step->kind == KIND_INCLUDE)
            plan->refusal = "a file that it includes after its declarations may RETURN";
        else if (step->kind == KIND_UNKNOWN && !step->statement->is_optional)
            plan->refusal = "a statement is unknown, and may be a macro that returns";
    }
}

static bool uses_any(const char *text, const char *names)
{
    for (size_t length; *text; text += length ? length : 1) {
        length = syntax_name_length(text);
        for (const char *name = names; length && *name; name += *name == ' ') {
            size_t size = strcspn(name, " ");
            /* Without blanks, a keyword may run into the name. */
            if (size <= length && strncmp(text + length - size, name, size) == 0)
                return true;
            name += size;
        }
    }
    return false;
}

static bool mentions_reserved(const struct plan *plan, const char *text)
{
    struct hook hook;
    return strstr(text, "hook") && !syntax_after_any(text, "usehookline useyomhook") &&
           !style_read_hook(text, &hook) && uses_any(text, plan->style->reserved);
}

static bool expands_to_reserved(const struct plan *plan, const struct statement *statement)
{
    ARRAY_EACH (expansion, &plan->structure->expansions) {
        if (expansion->is_file ? !expansion_is_used_by(expansion, statement)
                               : !strstr(statement->text, expansion->name))
            continue;
        ARRAY_EACH (inner, &expansion->scan.statements)
            if (mentions_reserved(plan, inner->text))
                return true;
    }
    return false;
}

static bool has_reserved_name(const struct plan *plan, const struct unit *unit, bool follows_use)
{
    ARRAY_EACH (step, &unit->steps) {
        const char *text = step->statement->text;
        if (unit != plan->unit && syntax_after(text, "real(") && strstr(text, "zhook_handle"))
            continue; /* each procedure has a handle of its own */
        if (mentions_reserved(plan, text) || expands_to_reserved(plan, step->statement))
            return true;
        const struct unit *module = structure_used_module(plan->structure, text);
        if (follows_use && module && !strstr(text, ",only:") &&
            !syntax_after_any(module->name, "yomhook hookline") &&
            has_reserved_name(plan, module, false))
            return true;
    }
    return false;
}

/* An added name would hide a host's, also from the procedures inside this one. */
static bool names_collide(const struct plan *plan)
{
    const struct unit *units = plan->structure->units.items, *unit = plan->unit;
    ARRAY_EACH (macro, &plan->structure->expansions)
        if (!macro->is_file && mentions_reserved(plan, macro->name))
            return true;
    for (const struct unit *inner = unit + 1;
         inner < units + plan->structure->units.count && inner->host >= unit - units; inner++)
        if (has_reserved_name(plan, inner, false))
            return true;
    for (long scope = unit - units; scope != NO_UNIT; scope = units[scope].host)
        if (has_reserved_name(plan, &units[scope], true))
            return true;
    return false;
}

static const char *find_obstacle(const struct plan *plan)
{
    const struct unit *unit = plan->unit;
    const char *obstacle = unit->doubt;
    ARRAY_EACH (step, &unit->steps) {
        const struct statement *statement = step->statement;
        struct hook hook;
        bool mentions_hook = strstr(statement->text, "hook");
        if ((mentions_hook || step->kind == KIND_UNKNOWN) &&
            style_read_hook(statement->text, &hook))
            return "it has a hook already";
        if (statement->is_unbalanced && plan->source->is_fixed && !statement->is_optional)
            obstacle = "a statement is cut off; if lines are longer, give --columns";
    }
    if (unit->is_pure)
        return "it is PURE or ELEMENTAL";
    if (unit->is_device)
        return "it is device code";
    if (syntax_after_any(unit->name, "yomhook:: hookline:: dr_hook"))
        return "it is part of the hooks themselves";
    if (unit->overlong_line)
        return "this line goes on beyond the last column; if lines are longer, give --columns";
    if (names_collide(plan))
        return "it or its host has a name that the hooks need; try another --style";
    /* The branch of the END must be that of the header, or hold it. */
    size_t branch = unit->steps.items->statement->branch;
    while (branch > plan->branch)
        branch = plan->structure->scan.branches.items[branch].parent;
    return branch == plan->branch ? obstacle : "its END depends on an #if";
}

const char *placement_plan(const struct source *source, const struct structure *structure,
                           const struct unit *unit, const struct style *style, edit_list *edits)
{
    const struct statement *end = unit->steps.items[unit->steps.count - 1].statement;
    struct plan plan = {source,      structure,          unit, style, edits,
                        end->branch, LABEL_LIMIT - 1000, NULL};
    size_t count = edits->count;
    plan.refusal = find_obstacle(&plan);
    if (plan.refusal)
        return plan.refusal;
    plan_start(&plan);
    plan_body(&plan);
    plan_end(&plan);
    if (plan.refusal)
        edits_truncate(edits, count);
    return plan.refusal;
}

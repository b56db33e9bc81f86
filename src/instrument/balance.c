#include "instrument/balance.h"

#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

enum { REGION_LIMIT = 64 };

struct flow {
    uint64_t open; /* a bit for each region */
    bool is_reached;
};

struct choice {
    struct flow before, after;
    bool is_select;
};

struct jump {
    size_t label;
    uint64_t open;
};

struct region {
    struct hook begin;
    size_t line;
};

struct walk {
    const struct unit *unit;
    struct outcome *outcome;
    struct flow flow;
    uint64_t open_at_jump;
    bool has_jumped;
    size_t last_hook_branch;
    struct region regions[REGION_LIMIT];
    size_t region_count;
    ARRAY(struct choice) choices;
    ARRAY(struct jump) jumps;
};

static bool is_same(struct phrase a, struct phrase b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static char *unquoted(struct phrase phrase)
{
    char *text = alloc_format("%.*s", (int)phrase.length, phrase.text);
    for (char *at = text; *at; at++)
        *at = (char)(*at & ~QUOTED);
    return text;
}

static void report(struct walk *walk, const struct statement *statement, char *finding)
{
    const char *name = *walk->unit->name ? walk->unit->name : "the main program";
    outcome_remark(walk->outcome, statement->line, alloc_format("%s: %s", name, finding));
    free(finding);
}

static void report_mismatch(struct walk *walk, const struct statement *statement,
                            const struct hook *end, const struct region *region)
{
    bool names_differ = !is_same(end->name, region->begin.name);
    char *found = unquoted(names_differ ? end->name : end->key);
    char *wanted = unquoted(names_differ ? region->begin.name : region->begin.key);
    report(walk, statement,
           alloc_format("mismatched hook: it ends %s, but line %zu begins %s", found, region->line,
                        wanted));
    free(found);
    free(wanted);
}

static size_t innermost(uint64_t open)
{
    return (size_t)(REGION_LIMIT - 1 - __builtin_clzll(open));
}

static void take_hook(struct walk *walk, const struct statement *statement, const struct hook *hook)
{
    size_t index = 0;
    while (index < walk->region_count && !is_same(walk->regions[index].begin.key, hook->key))
        index++;
    if (index == REGION_LIMIT)
        return;
    uint64_t bit = UINT64_C(1) << index, *open = &walk->flow.open;
    /* Two branches of an #if may each have the same hook. */
    bool is_sure = walk->flow.is_reached && walk->last_hook_branch == statement->branch;
    walk->last_hook_branch = statement->branch;
    if (hook->is_begin) {
        if (*open & bit && is_sure)
            report(walk, statement,
                   alloc_format("the hook of line %zu is begun again without an end",
                                walk->regions[index].line));
        walk->regions[index] = (struct region){*hook, statement->line};
        walk->region_count += index == walk->region_count;
        *open |= bit;
    } else if (*open & bit) {
        if (is_sure && !is_same(hook->name, walk->regions[index].begin.name))
            report_mismatch(walk, statement, hook, &walk->regions[index]);
        *open &= ~bit;
    } else if (*open && index == walk->region_count) {
        report_mismatch(walk, statement, hook, &walk->regions[innermost(*open)]);
        *open &= ~(UINT64_C(1) << innermost(*open));
    } else if (is_sure || index == walk->region_count) {
        report(walk, statement, alloc_text("missing hook: this one ends what has not begun"));
    }
}

static void take_exit(struct walk *walk, const struct statement *statement, const char *exit)
{
    if (walk->flow.is_reached && walk->flow.open)
        report(walk, statement,
               alloc_format("missing hook before %s, to end what line %zu begins", exit,
                            walk->regions[innermost(walk->flow.open)].line));
}

/* An IF without ELSE counts as taken, since paired hooks often stand under the same condition. */
static void take_choice(struct walk *walk, const struct step *step)
{
    if (step->kind == KIND_CHOICE) {
        const char *text = step->statement->text, *colon = text + syntax_name_length(text);
        bool is_select = syntax_after(*colon == ':' ? colon + 1 : text, "select");
        ARRAY_PUSH(&walk->choices, (struct choice){.before = walk->flow, .is_select = is_select});
        if (!is_select)
            return;
        walk->flow.is_reached = false;
    } else if (walk->choices.count) {
        struct choice *choice = &walk->choices.items[walk->choices.count - 1];
        if (walk->flow.is_reached)
            choice->after = (struct flow){choice->after.open | walk->flow.open, true};
        if (syntax_after_any(step->statement->text, "casedefault classdefault rankdefault") ||
            strcmp(step->statement->text, "else") == 0) {
            walk->flow = choice->before;
            choice->before.is_reached = false;
            return;
        }
        bool is_end = step->kind == KIND_END_CHOICE;
        if (is_end && choice->is_select && choice->before.is_reached)
            choice->after.open |= choice->before.open; /* no case may fit */
        walk->flow = is_end && choice->after.is_reached ? choice->after : choice->before;
        walk->choices.count -= is_end;
    }
}

static void add_jump(struct walk *walk, const char *label)
{
    ARRAY_PUSH(&walk->jumps, (struct jump){strtoul(label, NULL, 10), walk->flow.open});
}

/* GO TO, the arithmetic IF, alternate returns, and the labels of input and output. */
static void note_jumps(struct walk *walk, const struct step *step)
{
    const char *at = syntax_action(step->statement->text), *label;
    if (step->kind == KIND_JUMP && !syntax_after_any(at, "cycle exit")) {
        label = syntax_after_any(at, "goto( goto");
        for (at = label ? label : at; *at >= '0' && *at <= '9'; at += *at == ',') {
            add_jump(walk, at);
            at += strspn(at, "0123456789");
        }
    } else if (step->kind == KIND_ACTION) {
        const char *marks = syntax_after(at, "call") ? "(* ,*" : ",err= ,end= ,eor=";
        for (; *at; at++)
            if ((label = syntax_after_any(at, marks)))
                add_jump(walk, label);
    }
}

static void take_step(struct walk *walk, const struct step *step)
{
    const struct statement *statement = step->statement;
    struct hook hook;
    bool is_target = statement->label && step->kind != KIND_ANYWHERE;
    if (!walk->flow.is_reached && is_target)
        walk->flow =
            (struct flow){walk->has_jumped ? walk->open_at_jump : walk->region_count > 0, true};
    if (!walk->flow.is_reached && walk->has_jumped && syntax_after(statement->text, "enddo"))
        walk->flow = (struct flow){walk->open_at_jump, true};
    ARRAY_EACH (jump, &walk->jumps)
        if (is_target && jump->label == statement->label)
            walk->flow.open |= jump->open;
    if (walk->flow.is_reached && walk->flow.open)
        note_jumps(walk, step);
    if (style_read_hook(statement->text, &hook)) {
        take_hook(walk, statement, &hook);
    } else if (step->kind == KIND_ENTRY) {
        walk->flow = (struct flow){0, true};
    } else if (step->kind >= KIND_CHOICE && step->kind <= KIND_END_CHOICE) {
        take_choice(walk, step);
    } else if (step->kind >= KIND_JUMP) {
        if (step->kind == KIND_RETURN)
            take_exit(walk, statement, "RETURN");
        if (step->kind == KIND_JUMP && walk->flow.is_reached) {
            walk->open_at_jump = walk->flow.open;
            walk->has_jumped = true;
        }
        if (syntax_action(statement->text) == statement->text && !strchr(statement->text, '('))
            walk->flow.is_reached = false;
    }
}

void balance_check(const struct unit *unit, struct outcome *outcome)
{
    const struct step *end = &unit->steps.items[unit->body_end];
    struct walk walk = {.unit = unit,
                        .outcome = outcome,
                        .flow.is_reached = true,
                        .last_hook_branch = end->statement->branch};
    for (const struct step *step = unit->steps.items + 1; step <= end; step++)
        take_step(&walk, step);
    take_exit(&walk, end->statement, end->kind == KIND_END ? "END" : "CONTAINS");
    free(walk.choices.items);
    free(walk.jumps.items);
}

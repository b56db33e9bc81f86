#include "import/callgrind_part.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Its texts are the graph's, or NULL. */
struct names {
    const char *of[ALIAS_KIND_COUNT];
};

struct reader {
    struct callgrind_part *part;
    struct input *input;
    const struct callgrind_header *header;
    struct callgrind_aliases *aliases;
    struct pair_numbering scopes, functions;
    struct names own, called;
    const char *file; /* of the next lines, which may be inlined */
    uint32_t function, callee;
    uint64_t calls, positions[CALLGRIND_POSITION_LIMIT];
    uint64_t all_costs[CALLGRIND_EVENT_LIMIT]; /* with those of calls */
    bool has_totals;
};

const char *callgrind_value(const char *line, const char *key)
{
    size_t length = strlen(key);
    return strncmp(line, key, length) == 0 ? line + length + strspn(line + length, " \t") : NULL;
}

bool callgrind_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, (*text)[1] == 'x' ? 16 : 10);
    if (errno || (*end && !isblank((unsigned char)*end)))
        return false;
    *text = end + strspn(end, " \t");
    return true;
}

static bool read_name(struct reader *reader, enum alias_kind kind, const char *text,
                      const char **name)
{
    struct callgrind_aliases *aliases = reader->aliases;
    if (text[0] == '(' && isdigit((unsigned char)text[1])) {
        char *end;
        uint64_t number = strtoull(text + 1, &end, 10);
        uint32_t key = pair_number(&aliases->keys, kind, number);
        text = callgrind_value(end, ")");
        if (!text || (!*text && key >= aliases->text_of_key.count))
            return input_fail(reader->input, "the name (%" PRIu64 ") was never defined" DAMAGED,
                              number);
        ARRAY_EXTEND(&aliases->text_of_key, (size_t)key + 1);
        if (*text)
            aliases->text_of_key.items[key] = text_number(&aliases->texts, text);
        text = aliases->texts.texts.items[aliases->text_of_key.items[key]];
    }
    *name = call_graph_text(&reader->part->graph, *text ? text : "???");
    return true;
}

static uint32_t function_of(struct reader *reader, const struct names *names)
{
    struct call_graph *graph = &reader->part->graph;
    const char *const *of = names->of;
    uint32_t scope =
        pair_number(&reader->scopes, (uintptr_t)of[ALIAS_OBJECT], (uintptr_t)of[ALIAS_FILE]);
    uint32_t function = pair_number(&reader->functions, scope, (uintptr_t)of[ALIAS_FUNCTION]);
    if (function == graph->functions.count)
        ARRAY_PUSH(&graph->functions, (struct graph_function){.name = of[ALIAS_FUNCTION],
                                                              .module = of[ALIAS_OBJECT],
                                                              .file = of[ALIAS_FILE]});
    return function;
}

/* `positions` holds those that the text may be relative to. */
static bool read_positions(struct reader *reader, const char **text, uint64_t *positions)
{
    for (size_t i = 0; i < reader->header->position_count; i++) {
        char sign = **text;
        uint64_t number = 0;
        *text += sign == '+' || sign == '-' || sign == '*';
        if (sign == '*')
            *text += strspn(*text, " \t");
        else if (!callgrind_number(text, &number))
            return input_fail(reader->input, "a line number or address is missing" DAMAGED);
        positions[i] = isdigit((unsigned char)sign) ? number
                       : sign == '-'                ? positions[i] - number
                                                    : positions[i] + number;
    }
    return true;
}

static uint32_t line_at(const struct reader *reader, const uint64_t *positions)
{
    uint64_t line = positions[reader->header->position_count - 1];
    return reader->header->has_lines && line <= INT32_MAX ? (uint32_t)line : 0;
}

/* Those that are left out at the end are 0. */
static bool read_costs(struct reader *reader, const char *text, uint64_t *costs)
{
    size_t count = reader->header->event_count;
    memset(costs, 0, count * sizeof *costs);
    for (size_t event = 0; *text; event++) {
        if (event == count)
            return input_fail(reader->input, "there are more costs than events" DAMAGED);
        if (!callgrind_number(&text, &costs[event]) || costs[event] > CALL_GRAPH_MOST_COST)
            return input_fail(reader->input, "'%.40s' is no count of %s" DAMAGED, text,
                              reader->header->events[event]);
    }
    return true;
}

static bool add_costs(struct reader *reader, uint32_t step, const uint64_t *costs)
{
    for (size_t event = 0; event < reader->header->event_count; event++) {
        reader->all_costs[event] += costs[event];
        if (reader->all_costs[event] > CALL_GRAPH_MOST_COST)
            return input_fail(reader->input, "the costs add up to more than any run has" DAMAGED);
        reader->part->sums[event] += reader->callee == NO_CALLEE ? costs[event] : 0;
        if (costs[event] && event < COUNTER_LIMIT)
            call_graph_add_cost(&reader->part->graph, step, event, costs[event]);
    }
    return true;
}

static bool read_cost_line(struct reader *reader, const char *text)
{
    uint64_t positions[CALLGRIND_POSITION_LIMIT], costs[CALLGRIND_EVENT_LIMIT];
    memcpy(positions, reader->positions, sizeof positions);
    if (reader->function == NONE)
        return input_fail(reader->input, "a cost comes before any fn= line" DAMAGED);
    if (!read_positions(reader, &text, positions) || !read_costs(reader, text, costs))
        return false;
    /* Valgrind counts on from the line before a call. */
    if (reader->callee == NO_CALLEE || reader->header->creator != CREATOR_VALGRIND)
        memcpy(reader->positions, positions, sizeof positions);
    struct call_graph *graph = &reader->part->graph;
    uint32_t step = call_graph_step(graph, reader->function, reader->callee, reader->file,
                                    line_at(reader, positions));
    graph->steps.items[step].calls += reader->calls;
    bool added = reader->callee == reader->function || add_costs(reader, step, costs);
    reader->callee = NO_CALLEE;
    reader->calls = 0;
    return added;
}

/* A count of 0 is that of a call that began before an earlier dump. */
static bool read_call(struct reader *reader, const char *text)
{
    const char **called = reader->called.of;
    uint64_t target[CALLGRIND_POSITION_LIMIT];
    memcpy(target, reader->positions, sizeof target);
    if (!called[ALIAS_FUNCTION])
        return input_fail(reader->input, "a call comes before any cfn= line" DAMAGED);
    if (!callgrind_number(&text, &reader->calls) || reader->calls > CALL_GRAPH_MOST_COST)
        return input_fail(reader->input, "'%.40s' is no count of calls" DAMAGED, text);
    if (*text && !read_positions(reader, &text, target))
        return false;
    called[ALIAS_OBJECT] =
        called[ALIAS_OBJECT] ? called[ALIAS_OBJECT] : reader->own.of[ALIAS_OBJECT];
    called[ALIAS_FILE] = called[ALIAS_FILE] ? called[ALIAS_FILE] : reader->file;
    reader->callee = function_of(reader, &reader->called);
    reader->part->graph.functions.items[reader->callee].line = line_at(reader, target);
    called[ALIAS_OBJECT] = called[ALIAS_FILE] = NULL;
    return true;
}

static bool read_totals(struct reader *reader, const char *text)
{
    uint64_t totals[CALLGRIND_EVENT_LIMIT];
    reader->has_totals = true;
    if (!read_costs(reader, text, totals))
        return false;
    for (size_t event = 0; event < reader->header->event_count; event++)
        if (totals[event] != reader->part->sums[event])
            return input_fail(
                reader->input,
                "the total of %s is %" PRIu64 ", but its lines add up to %" PRIu64 DAMAGED,
                reader->header->events[event], totals[event], reader->part->sums[event]);
    return true;
}

enum name_use { NAMES_OWN, NAMES_INLINED, NAMES_CALLED, NAMES_NOTHING };

static const struct name_key {
    const char *key;
    enum alias_kind kind;
    enum name_use use;
} name_keys[] = {
    {"fn=", ALIAS_FUNCTION, NAMES_OWN},      {"fl=", ALIAS_FILE, NAMES_OWN},
    {"ob=", ALIAS_OBJECT, NAMES_OWN},        {"fi=", ALIAS_FILE, NAMES_INLINED},
    {"fe=", ALIAS_FILE, NAMES_INLINED},      {"cfn=", ALIAS_FUNCTION, NAMES_CALLED},
    {"cfi=", ALIAS_FILE, NAMES_CALLED},      {"cfl=", ALIAS_FILE, NAMES_CALLED},
    {"cob=", ALIAS_OBJECT, NAMES_CALLED},    {"jfi=", ALIAS_FILE, NAMES_NOTHING},
    {"jfn=", ALIAS_FUNCTION, NAMES_NOTHING}, {"frfn=", ALIAS_FUNCTION, NAMES_NOTHING},
    {"frfi=", ALIAS_FILE, NAMES_NOTHING},    {"frob=", ALIAS_OBJECT, NAMES_NOTHING},
};

static bool read_name_line(struct reader *reader, const struct name_key *key, const char *text)
{
    const char *name = NULL;
    if (!read_name(reader, key->kind, text, &name))
        return false;
    if (key->use == NAMES_INLINED)
        reader->file = name;
    if (key->use == NAMES_CALLED)
        reader->called.of[key->kind] = name;
    if (key->use != NAMES_OWN)
        return true;
    reader->own.of[key->kind] = name;
    reader->file = reader->own.of[ALIAS_FILE];
    if (key->kind == ALIAS_FUNCTION)
        reader->function = function_of(reader, &reader->own);
    return true;
}

static bool begins_with_any(const char *line, const char *const *keys)
{
    while (*keys && !callgrind_value(line, *keys))
        keys++;
    return *keys;
}

static bool read_line(struct reader *reader, const char *line)
{
    static const char *const ignored[] = {
        "#", "jump=", "jcnd=", "rec=", "bb=", "ln=", "event:", "desc:", NULL};
    const char *value;
    if (isdigit((unsigned char)*line) || *line == '+' || *line == '-' || *line == '*')
        return read_cost_line(reader, line);
    if (reader->callee != NO_CALLEE && *line != '#')
        return input_fail(reader->input, "the call before this line has no cost" DAMAGED);
    for (const struct name_key *key = name_keys; key < name_keys + COUNT_OF(name_keys); key++)
        if ((value = callgrind_value(line, key->key)))
            return read_name_line(reader, key, value);
    if ((value = callgrind_value(line, "calls=")))
        return read_call(reader, value);
    if ((value = callgrind_value(line, "summary:")))
        return read_costs(reader, value, reader->part->summary);
    if ((value = callgrind_value(line, "totals:")))
        return read_totals(reader, value);
    return begins_with_any(line, ignored) ||
           input_fail(reader->input, "'%.40s' is no line of callgrind's format" DAMAGED, line);
}

static bool read_lines(struct reader *reader)
{
    static const char *const next_part[] = {
        CALLGRIND_MAGIC, "version:",   "creator:", "pid:",    "cmd:",
        "part:",         "positions:", "thread:",  "events:", NULL};
    bool needs_totals = reader->header->creator != CREATOR_OTHER;
    for (const char *line; !reader->has_totals && (line = input_line(reader->input));) {
        if (reader->input->line_is_cut && needs_totals && !callgrind_value(line, "totals:"))
            break;
        if (!isdigit((unsigned char)*line) && begins_with_any(line, next_part)) {
            input_unread_line(reader->input);
            break;
        }
        if (!read_line(reader, line))
            return false;
    }
    if (needs_totals && !reader->has_totals)
        return input_fail(reader->input, "the profile ends before its totals: line" CUT);
    return reader->callee == NO_CALLEE ||
           input_fail(reader->input, "the profile ends inside a call" CUT);
}

bool callgrind_part_read(struct callgrind_part *part, struct input *input,
                         const struct callgrind_header *header, struct callgrind_aliases *aliases)
{
    *part = (struct callgrind_part){0};
    struct reader reader = {.part = part,
                            .input = input,
                            .header = header,
                            .aliases = aliases,
                            .function = NONE,
                            .callee = NO_CALLEE};
    bool is_read = read_lines(&reader);
    pair_numbering_free(&reader.scopes);
    pair_numbering_free(&reader.functions);
    return is_read;
}

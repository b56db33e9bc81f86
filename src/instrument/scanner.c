#include "instrument/scanner.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { FIXED_MARGIN = 6, SEQUENCE_COLUMNS = 8, NESTING_LIMIT = 200 };

struct scanner {
    struct scan *scan;
    const struct source *source;
    struct source_line line;
    size_t line_number, branch, branch_depth;
    size_t disabled_depth; /* of the #if 0 that is being skipped */
    bool in_c_comment, in_macro, in_directive, is_optional;
    bool is_continued; /* free form: the last line ended with an ampersand */
    bool on_continuation, after_semicolon;

    struct statement open;
    bool is_open, awaits_action;
    byte_array text;
    size_t last_branch, hollerith_left;
    long depth;
    char quote;
    ARRAY(struct statement) held; /* lines with # or a directive, which may lie inside `open` */
};

static void fail(struct scanner *s, const char *problem)
{
    if (!s->scan->problem) {
        s->scan->problem = problem;
        s->scan->problem_line = s->line_number;
    }
}

static void release_held(struct scanner *s)
{
    ARRAY_EACH (held, &s->held)
        if (!s->is_open || held->start >= s->open.next_line)
            ARRAY_PUSH(&s->scan->statements, *held);
    s->held.count = 0;
}

static void finish_statement(struct scanner *s)
{
    if (s->is_open && s->text.count) {
        s->open.text_offset = s->scan->texts.count;
        s->open.is_tangled |= s->last_branch != s->open.branch;
        s->open.is_unbalanced = s->depth || s->quote;
        source_append(&s->scan->texts, s->text.items, s->text.count);
        source_append(&s->scan->texts, "", 1);
        ARRAY_PUSH(&s->scan->statements, s->open);
    }
    release_held(s);
    s->is_open = s->awaits_action = false;
    s->text.count = s->hollerith_left = 0;
    s->depth = 0;
    s->quote = 0;
}

static struct statement statement_at(const struct scanner *s, size_t at)
{
    return (struct statement){.line = s->line_number,
                              .line_start = s->line.start,
                              .start = at,
                              .body = at,
                              .next_line = s->line.next,
                              .branch = s->branch};
}

static void open_statement(struct scanner *s, size_t at)
{
    release_held(s);
    s->open = statement_at(s, at);
    s->open.shares_line = s->after_semicolon;
    s->open.is_optional = s->is_optional;
    s->open.is_tangled = s->on_continuation && !s->after_semicolon;
    s->is_open = true;
}

static void add_label_digit(struct scanner *s, char digit)
{
    s->open.label = (s->open.label * 10 + (size_t)(digit - '0')) % LABEL_LIMIT;
}

static void put(struct scanner *s, int character)
{
    if (s->text.count < s->text.capacity)
        s->text.items[s->text.count++] = (char)character;
    else
        ARRAY_PUSH(&s->text, (char)character);
    s->last_branch = s->branch;
    s->open.next_line = s->line.next;
}

static bool text_begins(const struct scanner *s, const char *word)
{
    return s->text.count >= strlen(word) && memcmp(s->text.items, word, strlen(word)) == 0;
}

/* The length of the Hollerith constant that an H would begin here. REAL*8 H begins none. */
static size_t hollerith_length(const struct scanner *s)
{
    size_t first = s->text.count, length = 0;
    while (first && s->text.count - first < 4 && isdigit((unsigned char)s->text.items[first - 1]))
        first--;
    if (!first || first == s->text.count)
        return 0;
    char before = s->text.items[first - 1];
    if (!strchr("(,/=.", before) && !(before == '*' && text_begins(s, "data")) &&
        !(s->open.label && text_begins(s, "format(")))
        return 0;
    for (; first < s->text.count; first++)
        length = length * 10 + (size_t)(s->text.items[first] - '0');
    return length;
}

static void take_code(struct scanner *s, size_t at)
{
    int character = tolower((unsigned char)s->source->bytes[at]);
    if (!s->is_open)
        open_statement(s, at);
    if (!s->text.count && isdigit(character)) {
        add_label_digit(s, (char)character);
        return;
    }
    if (!s->text.count) {
        s->open.body = at;
        s->open.is_tangled |= s->open.line != s->line_number;
    }
    if (s->awaits_action)
        s->open.action = at;
    s->depth += (character == '(') - (character == ')');
    s->awaits_action = character == ')' && !s->depth && !s->open.action;
    if (character == 'h')
        s->hollerith_left = hollerith_length(s);
    if (character == '\'' || character == '"')
        s->quote = (char)character;
    put(s, s->quote ? '\'' : character == '#' ? '?' : character);
}

static bool is_continuation_mark(const struct scanner *s, size_t at, size_t end)
{
    if (s->source->is_fixed || s->source->bytes[at] != '&')
        return false;
    size_t next = source_skip_blanks(s->source, at + 1, end);
    return next == end || (!s->quote && s->source->bytes[next] == '!');
}

/* Whether the code reaches `end`, without a comment. */
static bool scan_code(struct scanner *s, size_t at, size_t end)
{
    s->is_continued = s->after_semicolon = false;
    if (s->is_open)
        s->open.next_line = s->line.next;
    for (; at < end; at++) {
        char character = s->source->bytes[at];
        if (is_continuation_mark(s, at, end)) {
            s->is_continued = true;
            return false;
        }
        if (s->hollerith_left) {
            s->hollerith_left--;
            put(s, character | QUOTED);
        } else if (s->quote) {
            put(s, character == s->quote ? '\'' : character | QUOTED);
            if (character == s->quote)
                s->quote = 0;
        } else if (character == '!') {
            return false;
        } else if (character == ';') {
            finish_statement(s);
            s->after_semicolon = true;
        } else if ((unsigned char)character > ' ') {
            take_code(s, at);
        }
    }
    return true;
}

static void append_squeezed(struct scanner *s, size_t at)
{
    for (; at < s->line.end && s->source->bytes[at] != '!'; at++) {
        char character = (char)tolower((unsigned char)s->source->bytes[at]);
        if ((unsigned char)character > ' ' && character != '&')
            source_append(&s->scan->texts, &character, 1);
    }
    source_append(&s->scan->texts, "", 1);
}

/* Keeps the line from `at` on, behind `mark`. The text that it returns lasts until the next. */
static const char *hold_line(struct scanner *s, const char *mark, size_t at)
{
    struct statement held = statement_at(s, at);
    held.text_offset = s->scan->texts.count;
    source_append_text(&s->scan->texts, mark);
    append_squeezed(s, at + 1);
    ARRAY_PUSH(&s->held, held);
    return s->scan->texts.items + held.text_offset;
}

static void enter_branch(struct scanner *s, size_t parent, size_t first)
{
    s->branch = s->scan->branches.count;
    ARRAY_PUSH(&s->scan->branches, (struct branch){parent, first ? first : s->branch});
}

static void scan_preprocessor_line(struct scanner *s, size_t at)
{
    const char *text = hold_line(s, "#", at);
    struct branch current = s->scan->branches.items[s->branch];
    bool is_else = strncmp(text, "#el", 3) == 0, is_end = strncmp(text, "#endif", 6) == 0;
    if (strncmp(text, "#if", 3) == 0) {
        enter_branch(s, s->branch, 0);
        if (++s->branch_depth > NESTING_LIMIT)
            fail(s, "#if is nested too deeply");
        if (!s->disabled_depth && strcmp(text, "#if0") == 0 &&
            !memchr(s->source->bytes + at, '!', s->line.end - at))
            s->disabled_depth = s->branch_depth;
    } else if ((is_else || is_end) && !s->branch) {
        fail(s, "this line has no #if");
    } else if (is_else || is_end) {
        if (s->disabled_depth == s->branch_depth)
            s->disabled_depth = 0;
        s->branch_depth -= is_end;
        s->branch = current.parent;
        if (is_else)
            enter_branch(s, current.parent, current.first);
    } else if (s->disabled_depth) {
        s->held.count--;
    }
}

/* `at` is the character that makes the line a comment. */
static bool scan_directive(struct scanner *s, size_t at)
{
    static const char *const sentinels[] = {"$omp", "$acc", "$cuf", "dir$", "dec$", "gcc$"};
    const char *text = s->source->bytes + at + 1;
    for (size_t i = 0; i < COUNT_OF(sentinels); i++) {
        if (strncasecmp(text, sentinels[i], 4) != 0)
            continue;
        bool continues = s->source->is_fixed ? !strchr(" \t0", text[4]) : s->in_directive;
        if (continues && s->held.count) {
            s->scan->texts.count--;
            append_squeezed(s, at + 5 + s->source->is_fixed);
            s->held.items[s->held.count - 1].next_line = s->line.next;
        } else {
            hold_line(s, "!", at);
        }
        size_t last = s->line.end - 1;
        const char *comment = memchr(text, '!', last - at);
        last = comment ? (size_t)(comment - s->source->bytes) - 1 : last;
        while (isblank((unsigned char)s->source->bytes[last]))
            last--;
        s->in_directive = s->source->bytes[last] == '&';
        return true;
    }
    return false;
}

static void scan_free_line(struct scanner *s, size_t at)
{
    const char *bytes = s->source->bytes;
    s->is_optional = bytes[at] == '!';
    if (s->is_optional) {
        if (scan_directive(s, at) || bytes[at + 1] != '$' || !strchr(" \t&", bytes[at + 2]))
            return;
        at = source_skip_blanks(s->source, at + 2, s->line.end);
        if (at >= s->line.end || bytes[at] == '!')
            return;
    }
    s->on_continuation = s->is_continued;
    scan_code(s, at + (s->is_continued && bytes[at] == '&'), s->line.end);
    if (!s->is_continued)
        finish_statement(s);
}

/* Columns 1 to 6 of a line in fixed form. */
struct margin {
    size_t label_end, code;
    bool continues;
};

static struct margin read_margin(const struct source *source, struct source_line line)
{
    const char *bytes = source->bytes;
    for (size_t at = line.start; at < line.end && at < line.start + FIXED_MARGIN; at++) {
        if (bytes[at] == '\t') {
            bool continues = bytes[at + 1] >= '1' && bytes[at + 1] <= '9';
            return (struct margin){at, at + 1 + continues, continues};
        }
        if (at == line.start + FIXED_MARGIN - 1)
            return (struct margin){at, at + 1, bytes[at] != ' ' && bytes[at] != '0'};
        if (bytes[at] == '!' && at > line.start)
            return (struct margin){at, line.end, false};
    }
    return (struct margin){line.end, line.end, false};
}

/* Whether the text at `limit` goes on from that before it, and is no card's sequence number. */
static bool runs_on(const struct scanner *s, size_t limit)
{
    const char *rest = s->source->bytes + limit;
    if (s->line.end <= limit || isblank((unsigned char)rest[-1]) || strchr(" \t!&", *rest))
        return false;
    size_t length = 0;
    while (isalnum((unsigned char)rest[length]) || rest[length] == ' ')
        length++;
    bool is_plain = limit + length == s->line.end;
    while (length && rest[length - 1] == ' ')
        length--;
    return !is_plain || length != SEQUENCE_COLUMNS;
}

static void scan_fixed_line(struct scanner *s)
{
    const char *bytes = s->source->bytes;
    size_t at = s->line.start;
    struct margin margin = read_margin(s->source, s->line);
    bool is_comment = strchr("cC*!", bytes[at]);
    if (is_comment && (scan_directive(s, at) || bytes[at + 1] != '$'))
        return;
    s->is_optional = is_comment || tolower((unsigned char)bytes[at]) == 'd';
    at += is_comment + s->is_optional;
    if (at + strspn(bytes + at, " \f\x1a"
                                "0123456789") <
        margin.label_end) {
        if (!s->is_optional)
            fail(s, "columns 1 to 5 hold more than a label; for free form, give --form free");
        return;
    }
    size_t limit = margin.code + s->source->fixed_columns - FIXED_MARGIN;
    size_t end = s->line.end < limit ? s->line.end : limit;
    size_t first = source_skip_blanks(s->source, margin.code, end);
    bool has_label = at + strspn(bytes + at, " \f\x1a") < margin.label_end;
    if (!margin.continues && !has_label && (first == end || bytes[first] == '!'))
        return;
    s->on_continuation = margin.continues;
    s->after_semicolon = false;
    if (!margin.continues)
        finish_statement(s);
    if (!margin.continues && has_label) {
        open_statement(s, s->line.start);
        for (; at < margin.label_end; at++)
            if (isdigit((unsigned char)bytes[at]))
                add_label_digit(s, bytes[at]);
    }
    if (scan_code(s, margin.code, end) && runs_on(s, limit))
        s->open.overlong_line = s->line_number;
    /* A short line counts as padded with blanks. */
    s->hollerith_left -= s->hollerith_left < limit - end ? s->hollerith_left : limit - end;
}

static void scan_line(struct scanner *s)
{
    const char *bytes = s->source->bytes;
    size_t at = source_skip_blanks(s->source, s->line.start, s->line.end);
    bool in_mark_column = s->source->is_fixed && at == s->line.start + FIXED_MARGIN - 1;
    if (at == s->line.end) {
        s->in_macro = false;
    } else if (s->in_macro || (bytes[at] == '#' && !in_mark_column && !s->in_c_comment)) {
        if (!s->in_macro)
            scan_preprocessor_line(s, at);
        s->in_macro = bytes[s->line.end - 1] == '\\';
    } else if (s->in_c_comment ||
               (strncmp(bytes + at, "/*", 2) == 0 && !s->quote && !in_mark_column)) {
        s->in_c_comment = !memmem(bytes + at, s->line.end - at, "*/", 2);
    } else if (s->disabled_depth) {
        return;
    } else if (s->source->is_fixed) {
        scan_fixed_line(s);
    } else {
        scan_free_line(s, at);
    }
}

void scan_source(struct scan *scan, const struct source *source)
{
    *scan = (struct scan){0};
    struct scanner s = {.scan = scan, .source = source, .line_number = 1};
    ARRAY_PUSH(&scan->branches, (struct branch){0, 0});
    if (memchr(source->bytes, '\0', source->size))
        fail(&s, "it holds NUL bytes, as UTF-16 does; save it as UTF-8");
    for (size_t at = source_start(source); at < source->size && !scan->problem; at = s.line.next) {
        s.line = source_line_at(source, at);
        if (memchr(source->bytes + at, '\r', s.line.end - at))
            fail(&s, "a carriage return has no line feed; save it with LF or CRLF line ends");
        scan_line(&s);
        s.line_number += s.line.next < source->size;
    }
    finish_statement(&s);
    if (s.branch)
        fail(&s, "an #if has no #endif");
    ARRAY_EACH (statement, &scan->statements)
        statement->text = scan->texts.items + statement->text_offset;
    free(s.text.items);
    free(s.held.items);
}

void scan_free(struct scan *scan)
{
    free(scan->statements.items);
    free(scan->branches.items);
    free(scan->texts.items);
}

bool scan_are_alternatives(const struct scan *scan, size_t branch, size_t other)
{
    const struct branch *branches = scan->branches.items;
    while (branch != other) {
        if (branches[branch].first == branches[other].first)
            return true;
        if (branch > other)
            branch = branches[branch].parent;
        else
            other = branches[other].parent;
    }
    return false;
}

size_t scan_column(const struct source *source, size_t offset)
{
    const char *newline = memrchr(source->bytes, '\n', offset);
    size_t start = newline ? (size_t)(newline - source->bytes) + 1 : source_start(source);
    size_t code = read_margin(source, source_line_at(source, start)).code;
    return source->is_fixed && offset >= code ? offset - code + FIXED_MARGIN : offset - start;
}

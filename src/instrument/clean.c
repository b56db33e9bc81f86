#include "instrument/clean.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "instrument/edits.h"
#include "instrument/syntax.h"

struct marked_line {
    struct source_line line;
    enum { PLAIN, ADDED, CUT } kind;
    size_t code_end; /* before the mark and its blank */
    size_t note;     /* what the user wrote after the mark; the line's end if nothing */
};

static struct marked_line read_line(const struct source *source, size_t start)
{
    struct marked_line marked = {.line = source_line_at(source, start)};
    const char *text = source->bytes + start, *end = source->bytes + marked.line.end;
    const char *mark = memmem(text, (size_t)(end - text), " !<hookline", sizeof ADDED_MARK - 1);
    if (!mark)
        return marked;
    const char *rest = syntax_after_any(mark + 1, ADDED_MARK " " CUT_MARK);
    size_t quotes = 0;
    for (const char *at = text; at < mark; at++)
        quotes += *at == '\'' || *at == '"';
    bool is_cut = syntax_after(mark + 1, CUT_MARK);
    if (!rest || (quotes % 2 && (!is_cut || strcspn(rest, "'\"\n") < (size_t)(end - rest))))
        return marked; /* in a string */
    if (syntax_after(rest, " */"))
        rest += 3;
    marked.kind = is_cut ? CUT : ADDED;
    marked.code_end = (size_t)(mark - source->bytes);
    marked.note = source_skip_blanks(source, (size_t)(rest - source->bytes), marked.line.end);
    return marked;
}

static bool ends_with(const struct source *source, size_t start, size_t end, const char *word)
{
    size_t length = strlen(word);
    return end - start >= length && strncasecmp(source->bytes + end - length, word, length) == 0;
}

static bool code_ends_with(const struct source *source, const struct marked_line *marked,
                           const char *word)
{
    return ends_with(source, marked->line.start, marked->code_end, word);
}

/* Where the user's part of a cut line ends. */
static size_t cut_place(const struct source *source, const struct marked_line *cut)
{
    size_t end = cut->code_end;
    if (code_ends_with(source, cut, "then"))
        return end - strlen("then");
    if (code_ends_with(source, cut, "continue"))
        return end - strlen("continue");
    while (end > cut->line.start && isdigit((unsigned char)source->bytes[end - 1]))
        end--;
    return ends_with(source, cut->line.start, end, "go to ") ? end - strlen("go to ")
                                                             : cut->code_end;
}

static struct marked_line skip_added(const struct source *source, const struct marked_line *cut)
{
    struct marked_line marked = read_line(source, cut->line.next);
    bool opens_block = code_ends_with(source, cut, "then");
    while (marked.kind == ADDED && marked.note == marked.line.end &&
           !(opens_block && code_ends_with(source, &marked, "end if")))
        marked = read_line(source, marked.line.next);
    return marked;
}

static bool holds_one_statement(const struct source *source, const struct marked_line *marked)
{
    size_t end = marked->kind == CUT ? marked->code_end : marked->line.end;
    if (source->is_fixed && end - marked->line.start > source->fixed_columns)
        end = marked->line.start + source->fixed_columns;
    size_t at = marked->line.start + strcspn(source->bytes + marked->line.start, ";!\n");
    if (at >= end || source->bytes[at] != ';')
        return true;
    at += strspn(source->bytes + at, "; \t");
    return at >= end || source->bytes[at] == '!';
}

/* Whether the line after the added ones is still just the rest of the cut line. If the user has
 * put more there, joining them would change what a condition or a label applies to. */
static bool can_join(const struct source *source, const struct marked_line *cut)
{
    struct marked_line rest = skip_added(source, cut);
    size_t first = source_skip_blanks(source, rest.line.start, rest.line.end);
    if (cut->note < cut->line.end || rest.kind == ADDED || first == rest.line.end ||
        !isalnum((unsigned char)source->bytes[first]) || first == rest.line.start ||
        (source->is_fixed && first < rest.line.start + 6 && source->bytes[first - 1] != '\t'))
        return false;
    if (code_ends_with(source, cut, "continue") || cut_place(source, cut) == cut->code_end)
        return true;
    struct marked_line closer = read_line(source, rest.line.next);
    return holds_one_statement(source, &rest) && closer.kind == ADDED &&
           (code_ends_with(source, &closer, "end if") ||
            code_ends_with(source, &closer, "continue"));
}

static bool is_oft_index(const struct source *source, struct source_line line)
{
    size_t at = source_skip_blanks(source, line.start, line.end);
    if (source->bytes[at] != '#')
        return false;
    at = source_skip_blanks(source, at + 1, line.end);
    const char *name = syntax_after_any(source->bytes + at, "define undef");
    return name &&
           syntax_after_any(name + strspn(name, " \t"), "DEBUG_STACK_MOD_IND DEBUG_STACK_SUB_IND");
}

/* Copies from `at` to the mark if `keeps_code`, and what the user wrote after it as a comment. */
static void put_unmarked(const struct source *source, const struct marked_line *marked, size_t at,
                         bool keeps_code, byte_array *out)
{
    bool has_note = marked->note < marked->line.end;
    if (keeps_code)
        source_append(out, source->bytes + at, marked->code_end - at);
    if (keeps_code && has_note)
        source_append_text(out, " ");
    if (has_note && source->bytes[marked->note] != '!')
        source_append_text(out, "! ");
    if (keeps_code || has_note)
        source_append(out, source->bytes + marked->note, marked->line.next - marked->note);
}

static bool is_control_flow(const struct source *source, const struct marked_line *marked)
{
    return code_ends_with(source, marked, "end if") ||
           (cut_place(source, marked) < marked->code_end);
}

void clean_source(const struct source *source, bool drops_oft_indices, byte_array *out)
{
    size_t at = source_start(source);
    size_t flow_lines_kept = 0; /* the END IF or the labels that an unjoined line still needs */
    bool joins = false;
    source_append(out, source->bytes, at);
    for (struct marked_line marked; at < source->size; at = marked.line.next) {
        marked = read_line(source, at);
        if (marked.kind == ADDED) {
            bool is_kept = flow_lines_kept && is_control_flow(source, &marked);
            flow_lines_kept -= is_kept;
            put_unmarked(source, &marked, at, is_kept, out);
            continue;
        }
        if (joins)
            at = source_skip_blanks(source, at, marked.kind ? marked.code_end : marked.line.end);
        bool holds_kept_line =
            marked.kind == CUT && flow_lines_kept && cut_place(source, &marked) == marked.code_end;
        joins = marked.kind == CUT && !holds_kept_line && can_join(source, &marked);
        if (joins) {
            size_t place = cut_place(source, &marked);
            source_append(out, source->bytes + at, place > at ? place - at : 0);
        } else if (marked.kind == CUT) {
            if (code_ends_with(source, &marked, "then"))
                flow_lines_kept++;
            else if (!code_ends_with(source, &marked, "continue") &&
                     is_control_flow(source, &marked))
                flow_lines_kept += 3; /* GO TO and two labels */
            put_unmarked(source, &marked, at, true, out);
        } else if (!drops_oft_indices || !is_oft_index(source, marked.line)) {
            source_append(out, source->bytes + at, marked.line.next - at);
        }
    }
}

#include "instrument/edits.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "instrument/scanner.h"
#include "instrument/styles.h"

enum { FIXED_MARGIN = 6, FIXED_INDENT_LIMIT = 16, FREE_INDENT_LIMIT = 40 };

struct writer {
    const struct source *source;
    byte_array *out;
    const char *newline;
    bool keeps_line_numbers;
    size_t line_number;
    byte_array quoted_path;
};

void edits_add(edit_list *edits, struct edit edit)
{
    edit.order = edits->count;
    ARRAY_PUSH(edits, edit);
}

void edits_truncate(edit_list *edits, size_t count)
{
    while (edits->count > count)
        free(edits->items[--edits->count].text);
}

static int compare_edits(const void *first, const void *second)
{
    const struct edit *a = first, *b = second;
    return a->at != b->at ? COMPARE(a->at, b->at) : COMPARE(a->order, b->order);
}

static void put(struct writer *w, const char *text)
{
    source_append_text(w->out, text);
}

static void put_blanks(struct writer *w, size_t count)
{
    while (count--)
        put(w, " ");
}

static void put_line_marker(struct writer *w)
{
    if (!w->keeps_line_numbers)
        return;
    char *marker = alloc_format("# %zu \"%s\"\n", w->line_number, w->quoted_path.items);
    put(w, marker);
    free(marker);
}

static void put_statement(struct writer *w, const struct edit *edit)
{
    bool is_fixed = w->source->is_fixed;
    size_t width = (is_fixed ? STANDARD_FIXED_COLUMNS : FREE_COLUMNS - 2) - sizeof ADDED_MARK;
    size_t limit = is_fixed ? FIXED_INDENT_LIMIT : FREE_INDENT_LIMIT;
    size_t indent = edit->indent < limit ? edit->indent : limit, line = w->out->count;
    char label[24] = "";
    if (edit->label)
        snprintf(label, sizeof label, "%zu ", edit->label);
    put(w, label);
    put_blanks(w, indent > strlen(label) ? indent - strlen(label) : 0);
    for (const char *piece = edit->text; *piece;) {
        size_t length = strcspn(piece, MAY_BREAK);
        if (piece > edit->text && w->out->count - line + length > width) {
            put(w, is_fixed ? " " ADDED_MARK : " & " ADDED_MARK);
            put(w, w->newline);
            line = w->out->count;
            put(w, is_fixed ? "     &" : "    ");
            put_blanks(w, indent - (is_fixed ? FIXED_MARGIN - 2 : 0));
        }
        source_append(w->out, piece, length);
        piece += length + (piece[length] != '\0');
    }
    put(w, *edit->text == '#' ? " /* " ADDED_MARK " */" : " " ADDED_MARK);
    put(w, w->newline);
}

/* Writes all the edits of one place, and returns the next. */
static const struct edit *put_edits(struct writer *w, const struct edit *edit,
                                    const struct edit *end, struct source_line line)
{
    size_t at = edit->at;
    if (at > line.start) {
        if (edit->ends_cut_line)
            put(w, (edit++)->text);
        put(w, " " CUT_MARK);
        put(w, w->newline);
    }
    for (; edit < end && edit->at == at; edit++) {
        put_line_marker(w);
        put_statement(w, edit);
    }
    put_line_marker(w);
    if (at > line.start)
        put_blanks(w, scan_column(w->source, at));
    return edit;
}

/* The source may have line markers of its own. Ours go unseen in a branch that is not compiled, so
 * the count is set right after each. */
static void follow_preprocessor(struct writer *w, struct source_line line)
{
    const char *bytes = w->source->bytes;
    if (!w->keeps_line_numbers || bytes[line.start] != '#')
        return;
    const char *word = bytes + source_skip_blanks(w->source, line.start + 1, line.end);
    if (strncmp(word, "line ", 5) == 0)
        word += 5;
    if (isdigit((unsigned char)*word)) {
        w->line_number = strtoul(word, NULL, 10);
        const char *open = memchr(word, '"', (size_t)(bytes + line.end - word));
        const char *close = memrchr(word, '"', (size_t)(bytes + line.end - word));
        if (open != close) {
            w->quoted_path.count = 0;
            source_append(&w->quoted_path, open + 1, (size_t)(close - open - 1));
        }
    } else if ((strncmp(word, "el", 2) == 0 || strncmp(word, "endif", 5) == 0) &&
               line.next > line.end && bytes[line.end - 1] != '\\') {
        put_line_marker(w);
    }
}

void edits_apply(edit_list *edits, const struct source *source, bool keeps_line_numbers,
                 byte_array *out)
{
    struct writer w = {source, out, "\n", keeps_line_numbers, 1, {0}};
    for (const char *at = source->path; *at; at++) {
        source_append_text(&w.quoted_path, strchr("\\\"", *at) ? "\\" : "");
        source_append(&w.quoted_path, at, 1);
    }
    ARRAY_SORT(edits, compare_edits);
    const struct edit *edit = edits->items, *end = edit ? edit + edits->count : NULL;
    size_t at = source_start(source);
    source_append(out, source->bytes, keeps_line_numbers ? 0 : at);
    /* A preprocessor's output begins with a marker that names the real source. */
    if (strncmp(source->bytes + at, "# ", 2) != 0 || !isdigit((unsigned char)source->bytes[at + 2]))
        put_line_marker(&w);
    while (at < source->size) {
        struct source_line line = source_line_at(source, at);
        if (line.next > line.end)
            w.newline = source->bytes[line.end] == '\r' ? "\r\n" : "\n";
        while (edit != end && edit->at < line.next) {
            source_append(out, source->bytes + at, edit->at - at);
            at = edit->at;
            edit = put_edits(&w, edit, end, line);
        }
        source_append(out, source->bytes + at, line.next - at);
        at = line.next;
        w.line_number++;
        follow_preprocessor(&w, line);
    }
    free(w.quoted_path.items);
}

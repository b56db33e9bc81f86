#include "views/listing_text.h"

#include <string.h>

#include "base/file.h"

enum { PARTS_SHOWN = 5 };

#define LEAST_PART_SHARE 0.01 /* of all CPU time */
#define LEAST_ROW_SHARE 0.005 /* of the part's */

struct part {
    json_t *rows;
    size_t start, end;
    double self_s, total_s, share;
};

void listing_add_row(json_t *table, const json_t *costs, const char *label, const char *shown)
{
    static const char *const keys[] = {"self_s", "share", "total_s"};
    json_t *row = table_add_row(table);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (row_number(costs, keys[i]) > 0)
            json_object_set(row, keys[i], json_object_get(costs, keys[i]));
    row_set_text(row, "label", label);
    row_set_text(row, "shown", shown);
}

static struct part part_at(json_t *rows, size_t start)
{
    struct part part = {.rows = rows, .start = start, .end = start};
    double number = row_number(json_array_get(rows, start), "part");
    for (const json_t *row;
         (row = json_array_get(rows, part.end)) && row_number(row, "part") == number; part.end++) {
        part.self_s += row_number(row, "self_s");
        part.total_s += row_number(row, "total_s");
        part.share += row_number(row, "share");
    }
    return part;
}

static bool is_near_cost(const struct part *part, size_t index, size_t distance)
{
    for (size_t i = index > part->start + distance ? index - distance : part->start;
         i <= index + distance && i < part->end; i++) {
        const json_t *row = json_array_get(part->rows, i);
        if (row_number(row, "self_s") > LEAST_ROW_SHARE * part->self_s ||
            row_number(row, "total_s") > LEAST_ROW_SHARE * part->total_s)
            return true;
    }
    return false;
}

static void print_doubts(struct page *page, const struct part *part)
{
    static const struct {
        const char *state, *text;
    } doubts[] = {
        {"changed", "has changed since the build, so its text may not be what ran"},
        {"missing", "was missing or unreadable at the merge; `hookline merge` looks again"},
        {"over-bound", "was not kept, since hotter source filled the profile's bound"},
    };
    json_t *told = json_object();
    for (size_t i = part->start; i < part->end; i++) {
        const json_t *row = json_array_get(part->rows, i);
        const char *file = row_text(row, "file");
        for (size_t d = 0; file && !json_object_get(told, file) && d < COUNT_OF(doubts); d++) {
            if (!row_text_is(row, "source", doubts[d].state))
                continue;
            page_say(page, STYLE_WARNING, "%s %s.", file, doubts[d].text);
            json_object_set_new(told, file, json_true());
        }
    }
    json_decref(told);
}

/* Distributions build their libraries with relative paths. */
static bool is_foreign(const json_t *row)
{
    return !row_text(row, "module") && row_text_is(row, "source", "missing") &&
           row_text(row, "file")[0] != '/';
}

static bool deserves_showing(const struct report *report, const struct part *part)
{
    const json_t *first = json_array_get(part->rows, part->start);
    bool is_users = row_text(first, "text") && !is_library_header(row_text(first, "file"));
    return report->functions || part->share >= LEAST_PART_SHARE ||
           (is_users &&
            part->total_s * 1e9 >= LEAST_PART_SHARE * (double)report->totals.sampled_ns);
}

static void print_part(struct page *page, const struct report *report, const struct part *part,
                       const struct listing_style *style)
{
    const struct column columns[] = {
        {"self_s", "self", LOOK_SECONDS, 0, 0},   {"share", "share", LOOK_SHARE, 0, 0},
        {"total_s", "total", LOOK_SECONDS, 0, 0}, {"label", style->heading, LOOK_FIGURE, 0, 0},
        {"shown", "", LOOK_TEXT, 0, 0},           {0},
    };
    const json_t *first = json_array_get(part->rows, part->start), *previous = NULL;
    const char *place = row_text(first, style->place_key);
    page_gap(page);
    page_say(page, STYLE_STRONG, "%s%s%s: %s itself, %s of the CPU time",
             row_text(first, "function"), place ? " in " : "", place ? file_base_name(place) : "",
             figure_time(part->self_s * 1e9).text, figure_percent(part->share, 1).text);
    if (!place) {
        page_say(page, STYLE_PLAIN, "No source lines. If this code is yours, build it with -g.");
        return;
    }
    if (is_foreign(first) && !report->all && !report->functions) {
        page_say(page, STYLE_PLAIN, "Its source, %s, is missing here.", place);
        return;
    }
    print_doubts(page, part);
    json_t *table = json_array();
    for (size_t i = part->start; i < part->end; i++) {
        json_t *row = json_array_get(part->rows, i);
        bool shown = report->all || report->functions || is_near_cost(part, i, style->rows_around);
        if (shown && !previous && json_array_size(table))
            listing_add_row(table, NULL, "...", "");
        if (shown)
            style->add(table, row, previous);
        previous = shown ? row : NULL;
    }
    table_print_text(page, table, columns, SIZE_MAX, false);
    json_decref(table);
}

void listing_print(struct page *page, const struct report *report, json_t *rows,
                   const struct listing_style *style)
{
    page_say(page, STYLE_FAINT,
             "Seconds of CPU time, estimated from samples. Total includes calls.");
    size_t shown = 0, hidden = 0;
    for (size_t start = 0; start < json_array_size(rows);) {
        struct part part = part_at(rows, start);
        start = part.end;
        if (report->all || !shown || (shown < PARTS_SHOWN && deserves_showing(report, &part))) {
            print_part(page, report, &part, style);
            shown++;
        } else {
            hidden++;
        }
    }
    page_gap(page);
    if (hidden)
        page_say(page, STYLE_FAINT,
                 "... and %zu more; --function NAME shows one whole, and --all shows all.", hidden);
}

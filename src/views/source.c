/* The rows of the lines view, function by function, among the lines that the profile keeps. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "profile/listing.h"
#include "views/listing_text.h"

enum { LINES_AROUND = 3 };

static void add_to(json_t *row, const json_t *more, const char *key)
{
    json_object_set_new(row, key, json_real(row_number(row, key) + row_number(more, key)));
}

static void add_costs(json_t *row, const json_t *more)
{
    add_to(row, more, "self_s");
    add_to(row, more, "total_s");
    add_to(row, more, "share");
}

/* By name, the seconds in each of the user's functions and in the library code that it calls. */
static json_t *charge_callers(const struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t *context_ns = tally_cpu_by_context(&report->selection);
    json_t *seconds = json_object();
    for (size_t i = 1; i < profile->contexts.count; i++) {
        uint32_t call = context_ns[i] ? profile->contexts.items[i].call : 0;
        while (call && profile->calls.items[call].author != AUTHOR_USER)
            call = profile->calls.items[call].parent;
        const char *name = call ? profile_function_of(profile, call)->name : NULL;
        if (name)
            json_object_set_new(seconds, name,
                                json_real(row_number(seconds, name) + (double)context_ns[i] / 1e9));
    }
    free(context_ns);
    return seconds;
}

/* A line that spends its time in a library is the one that the user can change. */
static void rank_parts(const struct report *report, json_t *parts)
{
    json_t *charged = charge_callers(report);
    JSON_EACH (part, parts) {
        const json_t *line = json_array_get(json_object_get(part, "lines"), 0);
        double own_s = row_number(part, "self_s"), total_s = row_number(part, "total_s");
        double charged_s = row_number(charged, row_text(line, "function"));
        charged_s = charged_s < total_s ? charged_s : total_s;
        json_object_set_new(part, "weight_s", json_real(charged_s > own_s ? charged_s : own_s));
    }
    rows_sort(parts, "total_s");
    rows_sort(parts, "weight_s");
    json_decref(charged);
}

/* One for each function and file, hottest first, with its rows in `lines`. */
static json_t *group_lines(const struct report *report)
{
    json_t *lines = lines_view.rows(report), *parts = json_array();
    struct text_numbering texts = {0};
    struct pair_numbering keys = {0};
    JSON_EACH (line, lines) {
        const char *file = row_text(line, "file");
        if (!row_number(line, file ? "total_s" : "self_s") && !report->functions)
            continue;
        uint32_t function = text_number(&texts, row_text(line, "function"));
        uint32_t number = pair_number(&keys, function, file ? text_number(&texts, file) : NONE);
        if (number == json_array_size(parts))
            json_array_append_new(parts, json_pack("{s[]}", "lines"));
        json_t *part = json_array_get(parts, number);
        json_array_append(json_object_get(part, "lines"), line);
        add_costs(part, line);
    }
    rank_parts(report, parts);
    text_numbering_free(&texts);
    pair_numbering_free(&keys);
    json_decref(lines);
    return parts;
}

/* Where the function is defined, if that is above its first costly line. */
static uint32_t first_line(const struct profile *profile, const json_t *top)
{
    uint32_t line = (uint32_t)row_number(top, "line"), first = 0;
    ARRAY_EACH (function, &profile->functions)
        if (function->line <= line && function->line > first && function->file &&
            row_text_is(top, "function", function->name) &&
            row_text_is(top, "file", function->file))
            first = function->line;
    return first ? first : line > LINES_AROUND ? line - LINES_AROUND : 1;
}

static void add_line(json_t *rows, const struct listing *listing, const json_t *like, size_t part,
                     uint32_t line, const json_t *costs)
{
    json_t *row = json_object();
    row_set_count(row, "part", part);
    row_set_text(row, "function", row_text(like, "function"));
    listing_describe_line(listing, row, row_text(like, "file"), line);
    add_costs(row, costs);
    if (costs || row_text(row, "text"))
        json_array_append(rows, row);
    json_decref(row);
}

static void add_part(json_t *rows, const struct report *report, const struct listing *listing,
                     json_t *lines, size_t part)
{
    enum { LONGEST_GAP = 400 };
    rows_sort(lines, "line");
    const json_t *top = json_array_get(lines, json_array_size(lines) - 1);
    uint32_t next = first_line(report->profile, top);
    for (size_t i = json_array_size(lines); i-- > 0;) {
        const json_t *costs = json_array_get(lines, i);
        uint32_t line = (uint32_t)row_number(costs, "line");
        for (next = line > next + LONGEST_GAP ? line - LONGEST_GAP : next; next < line; next++)
            add_line(rows, listing, top, part, next, NULL);
        add_line(rows, listing, top, part, line, costs);
        next = line ? line + 1 : 0;
    }
    for (uint32_t count = 0; next && count < LINES_AROUND; count++)
        add_line(rows, listing, top, part, next++, NULL);
}

static json_t *make_rows(const struct report *report)
{
    struct listing listing = listing_read(report->profile);
    json_t *parts = group_lines(report), *rows = json_array();
    if (listing.absence)
        complain("%s", listing.absence);
    JSON_EACH (part, parts)
        add_part(rows, report, &listing, json_object_get(part, "lines"), part_index);
    json_decref(parts);
    listing_free(&listing);
    return rows;
}

static void add_to_table(json_t *table, json_t *row, const json_t *previous)
{
    double line = row_number(row, "line");
    if (previous && row_number(previous, "line") + 1 < line)
        listing_add_row(table, NULL, "...", "");
    char *label = line ? alloc_format("%.0f", line) : alloc_text("?");
    listing_add_row(table, row, label, row_text(row, "text"));
    free(label);
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct listing_style style = {"file", LINES_AROUND, add_to_table, "line"};
    if (json_array_size(rows))
        listing_print(page, report, rows, &style);
    else
        view_print_table(page, report, rows, NULL, NULL, NULL);
}

const struct view source_view = {
    "source",  "the source of the hottest functions, with each line's CPU time",
    make_rows, "part,function,file,line,self_s,total_s,share,source,text",
    print,     NULL};

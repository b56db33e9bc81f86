#include "base/alloc.h"
#include "base/file.h"
#include "views/by_event.h"
#include "views/view.h"

enum { SELF, TOTAL, SYSTEM, OFF_CPU, COLUMN_COUNT };

struct lines {
    const struct profile *profile;
    uint32_t *key_of_frame;
    key_list frame_of_key;
};

static void number_lines(struct lines *lines)
{
    struct pair_numbering keys = {0};
    lines->key_of_frame = alloc_zeroed(lines->profile->frames.count, sizeof *lines->key_of_frame);
    for (uint32_t i = 0; i < lines->profile->frames.count; i++) {
        const struct profile_frame *frame = &lines->profile->frames.items[i];
        lines->key_of_frame[i] = pair_number(&keys, (uintptr_t)frame->file,
                                             (uint64_t)frame->function << 32 | frame->line);
        if (lines->key_of_frame[i] == lines->frame_of_key.count)
            ARRAY_PUSH(&lines->frame_of_key, i);
    }
    pair_numbering_free(&keys);
}

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct lines *lines = view;
    const struct profile_context *contexts = lines->profile->contexts.items;
    const struct profile_location *locations = lines->profile->locations.items;
    bool blocked = cost->metric == METRIC_BLOCKED_NS;
    if (!blocked && !cost_is_cpu_time(cost))
        return;
    uint32_t leaf = lines->key_of_frame[locations[contexts[cost->context].location].first_frame];
    if (!blocked)
        tally_add(tally, leaf, SELF, cost->value);
    if (cost->metric == METRIC_SYSTEM_NS)
        tally_add(tally, leaf, SYSTEM, cost->value);
    for (uint32_t context = cost->context; context; context = contexts[context].parent) {
        const struct profile_location *location = &locations[contexts[context].location];
        for (uint32_t depth = 0; depth < location->frame_count; depth++)
            tally_add(tally, lines->key_of_frame[location->first_frame + depth],
                      blocked ? OFF_CPU : TOTAL, cost->value);
    }
}

static void fill_row(json_t *row, const struct report *report, const struct tally *tally,
                     uint32_t key, const struct profile_frame *frame)
{
    row_set_text(row, "file", frame->file);
    row_set_count_if(row, "line", frame->line, frame->line);
    row_set_text(row, "function", report->profile->functions.items[frame->function].name);
    row_set_seconds(row, "self_s", tally_at(tally, key, SELF)->sum);
    row_set_seconds(row, "total_s", tally_at(tally, key, TOTAL)->sum);
    row_set_share(row, "share", tally_at(tally, key, SELF)->sum, report->totals.sampled_ns);
    row_set_seconds(row, "system_s", tally_at(tally, key, SYSTEM)->sum);
    row_set_seconds(row, "total_off_cpu_s", tally_at(tally, key, OFF_CPU)->sum);
    row_set_spread(row, tally, key, SELF);
}

static json_t *make_rows(const struct report *report)
{
    struct lines lines = {.profile = report->profile};
    number_lines(&lines);
    struct tally tally;
    tally_run_shared(&tally, &report->selection, lines.frame_of_key.count, COLUMN_COUNT, add_cost,
                     &lines);
    key_list ranking = TALLY_RANKING(&tally, SELF, TOTAL, OFF_CPU);
    json_t *rows = json_array();
    ARRAY_EACH (key, &ranking) {
        const struct profile_frame *frame =
            &report->profile->frames.items[lines.frame_of_key.items[*key]];
        if (report->profile->functions.items[frame->function].kind != FUNCTION_REGION &&
            report_wants_function(report, frame->function))
            fill_row(table_add_row(rows), report, &tally, *key, frame);
    }
    free(ranking.items);
    tally_free(&tally);
    free(lines.key_of_frame);
    free(lines.frame_of_key.items);
    return rows;
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"self_s", "self", LOOK_SECONDS, 0, 0},
        {"share", "share", LOOK_SHARE, 0, 0},
        {"total_s", "total", LOOK_SECONDS, 0, 0},
        {"total_off_cpu_s", "off CPU", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        SPREAD_COLUMNS,
        {"place", "line", LOOK_TEXT, 0, 40},
        {"function", "function", LOOK_TEXT, 0, 0},
        {0},
    };
    double unplaced = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *file = row_text(row, "file");
        char *place = file ? alloc_format("%s:%.0f", file_base_name(file), row_number(row, "line"))
                           : alloc_text("(unknown)");
        row_set_text(row, "place", place);
        unplaced += file ? 0 : row_number(row, "share");
        free(place);
    }
    /* Of a whole program, the lines that only call others would bury the rest. */
    for (size_t i = json_array_size(rows); i > 0 && !report->functions && !report->all &&
                                           !row_number(json_array_get(rows, i - 1), "self_s");)
        json_array_remove(rows, --i);
    if (unplaced >= 0.05)
        page_say(page, STYLE_PLAIN,
                 "No source lines for %s of the %s: that code has no debug information (build it "
                 "with -g).",
                 figure_percent(unplaced, 1).text, by_event_name(report) ? "events" : "time");
    view_print_table(page, report, rows, columns,
                     "Seconds, estimated from samples. Total and off CPU include the line's calls.",
                     "self");
}

const struct view lines_view = {
    "lines",   "CPU time of each source line",
    make_rows, "file,line,function,self_s,total_s,share,system_s,total_off_cpu_s," SPREAD_KEYS,
    print,     NULL};

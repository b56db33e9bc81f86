#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "views/disassembler.h"
#include "views/instructions.h"
#include "views/listing_text.h"

enum { SELF, TOTAL, COLUMN_COUNT };
enum { INSTRUCTIONS_AROUND = 4, CALLEE_WIDTH = 48 };

struct ranked_code {
    const struct kept_code *code;
    code_map within;
    uint64_t self_ns, total_ns;
};

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct profile_context *contexts = ((const struct profile *)view)->contexts.items;
    if (!cost_is_cpu_time(cost))
        return;
    tally_add(tally, contexts[cost->context].location, SELF, cost->value);
    for (uint32_t context = cost->context; context; context = contexts[context].parent)
        tally_add(tally, contexts[context].location, TOTAL, cost->value);
}

/* An inlined function is shown in the code that holds it. */
static bool is_wanted(const struct report *report, const code_map *within)
{
    ARRAY_EACH (place, within) {
        const struct profile_location *at = &report->profile->locations.items[place->location];
        for (uint32_t i = at->first_frame; i < at->first_frame + at->frame_count; i++)
            if (report_wants_function(report, report->profile->frames.items[i].function))
                return true;
    }
    return false;
}

static int costliest_first(const void *first, const void *second)
{
    const struct ranked_code *a = first, *b = second;
    int order = COMPARE(b->self_ns, a->self_ns);
    return order ? order : COMPARE(b->total_ns, a->total_ns);
}

static void add_part(json_t *rows, const struct report *report, const struct listing *listing,
                     const struct tally *tally, const struct ranked_code *ranked, size_t part)
{
    json_t *instructions = instructions_of(listing, ranked->code, &ranked->within);
    JSON_EACH (row, instructions) {
        uint64_t self_ns = 0, total_ns = 0;
        JSON_EACH (location, json_object_get(row, "locations")) {
            self_ns += tally_at(tally, (size_t)json_integer_value(location), SELF)->sum;
            total_ns += tally_at(tally, (size_t)json_integer_value(location), TOTAL)->sum;
        }
        json_object_del(row, "locations");
        row_set_count(row, "part", part);
        row_set_text(row, "function", ranked->code->function);
        row_set_text(row, "module", report->profile->modules.items[ranked->code->module].path);
        row_set_seconds(row, "self_s", self_ns);
        row_set_seconds(row, "total_s", total_ns);
        row_set_share(row, "share", self_ns, report->totals.sampled_ns);
    }
    json_array_extend(rows, instructions);
    json_decref(instructions);
}

static void add_parts(json_t *rows, const struct report *report, const struct listing *listing)
{
    const struct profile *profile = report->profile;
    struct tally tally;
    tally_run(&tally, &report->selection, profile->locations.count, COLUMN_COUNT, add_cost,
              profile);
    code_map map = code_map_make(profile);
    ARRAY(struct ranked_code) ranking = {0};
    ARRAY_EACH (code, &listing->code) {
        struct ranked_code ranked = {.code = code, .within = code_map_within(&map, code)};
        ARRAY_EACH (place, &ranked.within) {
            ranked.self_ns += tally_at(&tally, place->location, SELF)->sum;
            ranked.total_ns += tally_at(&tally, place->location, TOTAL)->sum;
        }
        if (ranked.total_ns && is_wanted(report, &ranked.within))
            ARRAY_PUSH(&ranking, ranked);
    }
    ARRAY_SORT(&ranking, costliest_first);
    ARRAY_EACH (ranked, &ranking)
        add_part(rows, report, listing, &tally, ranked, (size_t)(ranked - ranking.items));
    free(ranking.items);
    free(map.items);
    tally_free(&tally);
}

static json_t *make_rows(const struct report *report)
{
    struct listing listing = listing_read(report->profile);
    const char *obstacle = listing.absence ? listing.absence : disassembler_obstacle();
    json_t *rows = json_array();
    if (obstacle)
        complain("%s", obstacle);
    else
        add_parts(rows, report, &listing);
    if (!obstacle && !json_array_size(rows))
        complain("no machine code is kept for %s: it took too little CPU time, was too large, or "
                 "its file had changed by the merge; see --view functions",
                 report->functions ? "that function" : "what ran");
    listing_free(&listing);
    return rows;
}

static void add_to_table(json_t *table, json_t *row, const json_t *previous)
{
    const char *file = row_text(row, "file"), *text = row_text(row, "text");
    double line = row_number(row, "line");
    if (file && !(row_text_is(previous, "file", file) && row_number(previous, "line") == line)) {
        char *shown = alloc_format("%s:%.0f  %s", file_base_name(file), line,
                                   text ? text + strspn(text, " ") : "");
        listing_add_row(table, NULL, "", shown);
        free(shown);
    }
    char *callee =
        text_fitted(row_text(row, "callee") ? row_text(row, "callee") : "", CALLEE_WIDTH);
    char *indented =
        alloc_format("    %s%s%s", row_text(row, "instruction"), *callee ? "  # " : "", callee);
    listing_add_row(table, row, row_text(row, "address"), indented);
    free(indented);
    free(callee);
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct listing_style style = {"module", INSTRUCTIONS_AROUND, add_to_table,
                                               "address"};
    if (!json_array_size(rows))
        return;
    page_say(page, STYLE_FAINT, "A sample often lands just after the instruction that was slow.");
    listing_print(page, report, rows, &style);
}

const struct view disassembly_view = {
    "disassembly",
    "their machine code, with each instruction's CPU time",
    make_rows,
    "part,function,module,address,instruction,callee,self_s,total_s,share,file,line,source,text",
    print,
    NULL};

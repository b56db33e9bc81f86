/* The kept source, and the instructions of the hottest kept code, for web/listing.js. */
#include "base/alloc.h"
#include "html/writers.h"
#include "views/disassembler.h"
#include "views/instructions.h"

enum { CODE_BYTES = 128 << 10 };

/* Objects with the `index` of each kept function, hottest first. */
static json_t *rank_code(const struct report *report, const struct listing *listing,
                         const code_map *map)
{
    const struct profile *profile = report->profile;
    uint64_t *context_ns = tally_cpu_by_context(&report->selection);
    uint64_t *location_ns = alloc_zeroed(profile->locations.count, sizeof *location_ns);
    for (size_t i = 1; i < profile->contexts.count; i++)
        location_ns[profile->contexts.items[i].location] += context_ns[i];
    json_t *ranking = json_array();
    for (size_t i = 0; i < listing->code.count; i++) {
        code_map within = code_map_within(map, &listing->code.items[i]);
        uint64_t ns = 0;
        ARRAY_EACH (place, &within)
            ns += location_ns[place->location];
        json_t *row = table_add_row(ranking);
        row_set_count(row, "index", i);
        row_set_count(row, "ns", ns);
    }
    rows_sort(ranking, "ns");
    free(location_ns);
    free(context_ns);
    return ranking;
}

static json_t *describe_code(const struct listing *listing, const struct kept_code *code,
                             const code_map *map)
{
    static const char *const keys[] = {"address", "instruction", "callee",
                                       "file",    "line",        "locations"};
    code_map within = code_map_within(map, code);
    json_t *rows = instructions_of(listing, code, &within), *columns = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *column = json_array();
        JSON_EACH (row, rows)
            json_array_append(column, json_object_get(row, keys[i]));
        json_object_set_new(columns, keys[i], column);
    }
    row_set_count(columns, "module", code->module);
    json_decref(rows);
    return columns;
}

static json_t *hottest_code(const struct report *report, const struct listing *listing)
{
    code_map map = code_map_make(report->profile);
    json_t *ranking = rank_code(report, listing, &map), *functions = json_array();
    size_t room = CODE_BYTES;
    JSON_EACH (row, ranking) {
        const struct kept_code *code = &listing->code.items[(size_t)row_number(row, "index")];
        if (code->length > room)
            continue;
        room -= code->length;
        json_array_append_new(functions, describe_code(listing, code, &map));
    }
    json_decref(ranking);
    free(map.items);
    return functions;
}

json_t *html_listing(const struct html_request *request)
{
    struct listing listing = listing_read(request->report->profile);
    const char *obstacle = listing.absence ? listing.absence : disassembler_obstacle();
    json_t *data = json_pack("{ss? ss? sO so}", "absence", listing.absence, "obstacle", obstacle,
                             "sources", listing.sources, "code",
                             obstacle ? json_array() : hottest_code(request->report, &listing));
    listing_free(&listing);
    return data;
}

#include "views/instructions.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "views/disassembler.h"

static int by_place(const void *first, const void *second)
{
    const struct code_address *a = first, *b = second;
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->address, b->address);
}

/* By location. One that led to several functions has an empty name. */
static const char **find_callees(const struct profile *profile)
{
    const char **callees = alloc_zeroed(profile->locations.count, sizeof *callees);
    ARRAY_EACH (context, &profile->contexts) {
        if (!context->parent)
            continue;
        const struct profile_location *at = &profile->locations.items[context->location];
        uint32_t holder = profile->frames.items[at->first_frame + at->frame_count - 1].function;
        const struct profile_function *function = &profile->functions.items[holder];
        const char **callee = &callees[profile->contexts.items[context->parent].location];
        if (function->kind <= FUNCTION_UNNAMED && profile_role(profile, function) != ROLE_HOOKLINE)
            *callee = !*callee || *callee == function->name ? function->name : "";
    }
    return callees;
}

code_map code_map_make(const struct profile *profile)
{
    code_map map = {0};
    const char **callees = find_callees(profile);
    struct code_address *addresses = profile_addresses(profile);
    for (uint32_t location = 0; location < profile->locations.count; location++)
        if (addresses[location].module != NONE)
            ARRAY_PUSH(&map,
                       (struct placed_location){addresses[location], location, callees[location]});
    free(addresses);
    free(callees);
    ARRAY_SORT(&map, by_place);
    return map;
}

static size_t count_before(const code_map *map, struct code_address place)
{
    size_t low = 0;
    for (size_t high = map->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_place(&map->items[middle].at, &place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

code_map code_map_within(const code_map *map, const struct kept_code *code)
{
    size_t first = count_before(map, (struct code_address){code->module, code->start});
    size_t end = count_before(map, (struct code_address){code->module, code->start + code->length});
    return first < end ? (code_map){map->items + first, end - first, 0} : (code_map){0};
}

json_t *instructions_of(const struct listing *listing, const struct kept_code *code,
                        const code_map *within)
{
    json_t *rows = json_array();
    disassembler_decode(code, rows);
    struct kept_line line = {0};
    size_t next_line = 0, next_place = 0;
    JSON_EACH (row, rows) {
        uint64_t offset = (uint64_t)row_number(row, "offset");
        const json_t *following = json_array_get(rows, row_index + 1);
        uint64_t end = following ? (uint64_t)row_number(following, "offset") : code->length;
        while (next_line < code->lines.count && code->lines.items[next_line].offset <= offset)
            line = code->lines.items[next_line++];
        listing_describe_line(listing, row, line.file, line.line);
        /* A caller's location is the last byte of its call. */
        json_t *locations = json_array();
        const char *callee = NULL;
        for (;
             next_place < within->count && within->items[next_place].at.address - code->start < end;
             next_place++) {
            json_array_append_new(locations, json_integer(within->items[next_place].location));
            callee = within->items[next_place].callee;
        }
        row_set_text(row, "callee", callee && *callee ? callee : NULL);
        json_object_set_new(row, "locations", locations);
        char *address = alloc_format("0x%" PRIx64, code->start + offset);
        row_set_text(row, "address", address);
        json_object_del(row, "offset");
        free(address);
    }
    return rows;
}

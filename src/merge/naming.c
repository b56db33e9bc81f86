#include "merge/naming.h"

#include "base/alloc.h"
#include "base/progress.h"
#include "profile/schema.h"
#include "symbols/symbols.h"

struct naming {
    struct database *database;
    struct text_numbering names, files;
    struct pair_numbering functions;
    struct pair_numbering inlined; /* in functions whose calls were counted; the same keys */
};

static struct value file_value(struct naming *naming, const char *path)
{
    size_t known = naming->files.texts.count;
    uint32_t file = path ? text_number(&naming->files, path) : 0;
    if (path && file == known)
        DATABASE_INSERT(naming->database, "files", NUMBER(file), TEXT(path));
    return NUMBER_IF(path, file);
}

static uint64_t scope_of(uint32_t module, struct value home)
{
    return (uint64_t)module << 32 | (home.type ? (uint32_t)home.number : UINT32_MAX);
}

static void write_frame(struct naming *naming, uint32_t location, size_t depth, uint32_t module,
                        const struct source_frame *frame)
{
    enum function_kind kind = module == LOCATION_REGION   ? FUNCTION_REGION
                              : module == LOCATION_CALL   ? FUNCTION_CALL
                              : module == LOCATION_MARKER ? FUNCTION_MARKER
                              : frame->named              ? FUNCTION_NAMED
                                                          : FUNCTION_UNNAMED;
    struct value home = file_value(naming, frame->function_file);
    uint64_t scope = scope_of(module, home);
    size_t known = naming->functions.keys.count;
    uint32_t function =
        pair_number(&naming->functions, text_number(&naming->names, frame->function), scope);
    if (function == known)
        DATABASE_INSERT(naming->database, "functions", NUMBER(function), TEXT(frame->function),
                        NUMBER(kind), NUMBER_IF(module < LOCATION_MARKER, module), home,
                        NUMBER_IF(frame->function_line, frame->function_line));
    struct value file = file_value(naming, frame->file);
    DATABASE_INSERT(naming->database, "frames", NUMBER(location), NUMBER(depth), NUMBER(function),
                    file, NUMBER_IF(frame->line, frame->line));
}

/* Counts of calls can be read only with what the compiler has split off, and what it has inlined.
 */
static void describe_callee(struct naming *naming, struct symbols *symbols, uint32_t location,
                            struct number_pair place)
{
    if (symbols_is_piece(symbols, place.second))
        DATABASE_INSERT(naming->database, "code_pieces", NUMBER(location));
    const struct source_frame *frames;
    size_t count = symbols_inlined_in(symbols, place.second, &frames);
    for (size_t i = 0; i < count; i++)
        pair_number(&naming->inlined, text_number(&naming->names, frames[i].function),
                    scope_of((uint32_t)place.first, file_value(naming, frames[i].function_file)));
}

static void write_inlined(struct naming *naming)
{
    size_t function_count = naming->functions.keys.count;
    ARRAY_EACH (key, &naming->inlined.keys) {
        uint32_t function = pair_number(&naming->functions, key->first, key->second);
        if (function < function_count)
            DATABASE_INSERT(naming->database, "inlined_functions", NUMBER(function));
    }
}

static int by_module_and_address(const void *first, const void *second, void *keys)
{
    const struct number_pair *a = (struct number_pair *)keys + *(const uint32_t *)first;
    const struct number_pair *b = (struct number_pair *)keys + *(const uint32_t *)second;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->second, b->second);
}

static struct symbols *open_module(const struct contexts *contexts, struct symbol_shelf *shelf,
                                   struct database *database, uint32_t number)
{
    const struct merged_module *module = &contexts->modules.items[number];
    struct symbols *symbols = shelf_get(shelf, module->path, &module->identity);
    DATABASE_INSERT(database, "modules", NUMBER(number), TEXT(module->path),
                    BLOB(module->identity.build_id, module->identity.build_id_bytes),
                    NUMBER(symbols_state(symbols)));
    return symbols;
}

/* Each module is closed before the next: debug information can be large. */
void naming_write(const struct contexts *contexts, struct symbol_shelf *shelf,
                  struct database *database, struct listing_writer *listing)
{
    struct naming naming = {.database = database};
    struct number_pair *keys = contexts->locations.keys.items;
    size_t count = contexts->locations.keys.count;
    uint32_t *order = alloc_zeroed(count, sizeof *order);
    for (uint32_t location = 0; location < count; location++)
        order[location] = location;
    qsort_r(order, count, sizeof *order, by_module_and_address, keys);

    struct symbols *symbols = NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t location = order[i], module = (uint32_t)keys[location].first;
        uint64_t address = keys[location].second;
        bool is_code = module < LOCATION_MARKER;
        progress_show("naming addresses", i, count);
        DATABASE_INSERT(database, "locations", NUMBER(location), NUMBER_IF(is_code, module),
                        NUMBER_IF(is_code, address));
        if (!is_code) {
            const char *name = module != LOCATION_MARKER ? contexts->names.texts.items[address]
                                                         : frame_marker_name(frame_marker(address));
            write_frame(&naming, location, 0, module, &(struct source_frame){.function = name});
            continue;
        }
        if (!symbols)
            symbols = open_module(contexts, shelf, database, module);
        const struct source_frame *frames;
        size_t frame_count = symbols_lookup(symbols, address, &frames);
        for (size_t depth = 0; depth < frame_count; depth++)
            write_frame(&naming, location, depth, module, &frames[depth]);
        if (listing)
            listing_rows_add(listing, symbols, location, frames, frame_count);
        if (location < contexts->is_callee.count && contexts->is_callee.items[location])
            describe_callee(&naming, symbols, location, keys[location]);
        if (i + 1 == count || keys[order[i + 1]].first != module) {
            if (listing)
                listing_rows_end_module(listing, symbols, module);
            shelf_close(shelf, symbols);
            symbols = NULL;
        }
    }
    write_inlined(&naming);
    pair_numbering_free(&naming.inlined);
    free(order);
    text_numbering_free(&naming.names);
    text_numbering_free(&naming.files);
    pair_numbering_free(&naming.functions);
}

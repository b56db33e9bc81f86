#include "profile/listing.h"

#include <string.h>
#include <zstd.h>

#include "base/alloc.h"
#include "base/text.h"

enum { UNPACKED_BYTES = 64 << 20 };

/* With a NUL after it. The caller frees it. Damage gives an empty one. */
static void *unpack_column(sqlite3_stmt *row, int column, size_t *bytes)
{
    const void *blob = sqlite3_column_blob(row, column);
    size_t blob_bytes = (size_t)sqlite3_column_bytes(row, column);
    unsigned long long claimed = ZSTD_getFrameContentSize(blob, blob_bytes);
    *bytes = claimed <= UNPACKED_BYTES ? claimed : 0;
    char *items = alloc_zeroed(*bytes + 1, 1);
    if (ZSTD_decompress(items, *bytes, blob, blob_bytes) != *bytes)
        *bytes = 0, *items = '\0';
    return items;
}

static char *text_column(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text_valid(text ? text : "");
}

static void read_source(struct listing *listing, sqlite3_stmt *row)
{
    static const char *const states[] = {[SOURCE_KEPT] = "kept",
                                         [SOURCE_CHANGED] = "changed",
                                         [SOURCE_MISSING] = "missing",
                                         [SOURCE_OVER_BOUND] = "over-bound"};
    char *path = text_column(row, 0);
    ARRAY_PUSH(&listing->paths, path);
    uint64_t state = (uint64_t)sqlite3_column_int64(row, 1);
    size_t bytes;
    char *packed = unpack_column(row, 2, &bytes);
    json_t *lines = json_object();
    for (char *rest = packed, *text; (text = strsep(&rest, "\n"));) {
        const char *number = strsep(&text, " ");
        if (text)
            json_object_set_new(lines, number, json_from_text(text));
    }
    free(packed);
    json_object_set_new(listing->sources, path,
                        json_pack("{ss so}", "state",
                                  states[state < COUNT_OF(states) ? state : SOURCE_MISSING],
                                  "lines", lines));
}

static void read_code(struct listing *listing, const struct profile *profile, sqlite3_stmt *row)
{
    uint64_t module = (uint64_t)sqlite3_column_int64(row, 0);
    const void *bytes = sqlite3_column_blob(row, 4);
    if (!bytes || module >= profile->modules.count || !profile->modules.items[module].path)
        return;
    struct kept_code *code = ARRAY_ADD(&listing->code);
    code->module = (uint32_t)module;
    code->start = (uint64_t)sqlite3_column_int64(row, 1);
    code->function = text_column(row, 2);
    code->machine = (uint32_t)sqlite3_column_int(row, 3);
    code->length = (size_t)sqlite3_column_bytes(row, 4);
    code->bytes = memcpy(alloc_zeroed(code->length, 1), bytes, code->length);
    size_t line_bytes;
    struct code_line *lines = unpack_column(row, 5, &line_bytes);
    for (size_t i = 0; i < line_bytes / sizeof *lines; i++) {
        struct kept_line *line = ARRAY_ADD(&code->lines);
        line->offset = lines[i].offset;
        if (lines[i].line && lines[i].source < listing->paths.count) {
            line->line = lines[i].line;
            line->file = listing->paths.items[lines[i].source];
        }
    }
    free(lines);
}

static sqlite3_stmt *query(const struct profile *profile, const char *text)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(profile->database, text, -1, &statement, NULL);
    return statement;
}

static const char *find_absence(const struct profile *profile)
{
    sqlite3_stmt *row = query(profile, "SELECT 1 FROM listing");
    const char *absence =
        !row ? "This profile holds no source or machine code; `hookline merge` adds them."
        : profile->without_source || sqlite3_step(row) != SQLITE_ROW
            ? "Source and machine code were left out (--no-source)."
            : NULL;
    sqlite3_finalize(row);
    return absence;
}

struct listing listing_read(const struct profile *profile)
{
    struct listing listing = {.absence = find_absence(profile), .sources = json_object()};
    if (listing.absence)
        return listing;
    sqlite3_stmt *row = query(profile, "SELECT path, state, lines FROM sources ORDER BY id");
    while (row && sqlite3_step(row) == SQLITE_ROW)
        read_source(&listing, row);
    sqlite3_finalize(row);
    row = query(profile, "SELECT module, start, function, machine, bytes, lines FROM code");
    while (row && sqlite3_step(row) == SQLITE_ROW)
        read_code(&listing, profile, row);
    sqlite3_finalize(row);
    return listing;
}

void listing_free(struct listing *listing)
{
    json_decref(listing->sources);
    ARRAY_EACH (path, &listing->paths)
        free(*path);
    ARRAY_EACH (code, &listing->code) {
        free(code->function);
        free(code->bytes);
        free(code->lines.items);
    }
    free(listing->paths.items);
    free(listing->code.items);
}

void listing_describe_line(const struct listing *listing, json_t *row, const char *file,
                           uint32_t line)
{
    const json_t *source = file ? json_object_get(listing->sources, file) : NULL;
    char *number = alloc_format("%u", line);
    row_set_text(row, "file", file);
    row_set_count_if(row, "line", line, line);
    row_set_text(row, "text", row_text(json_object_get(source, "lines"), number));
    row_set_text(row, "source",
                 source ? row_text(source, "state")
                 : file ? "left-out"
                        : "no-lines");
    free(number);
}

/* Dr.Hook prints a call path under its row, or packed into its name, and says nowhere which. */
#include <string.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "import/drhook_table.h"

enum { DEEPEST_PATH = 1000 };

/* The texts that were numbered first are known; asking for another adds it after them. */
struct known_texts {
    struct text_numbering numbering;
    size_t count;
};

static void know(struct known_texts *known, const char *text)
{
    text_number(&known->numbering, text);
    known->count = known->numbering.texts.count;
}

static bool is_known(struct known_texts *known, const char *text)
{
    return text_number(&known->numbering, text) < known->count;
}

static const char *own_name(const struct printed_table *table, const struct printed_row *row)
{
    return table->names.texts.items[row->path.items[0]];
}

/* In packed paths, a routine with time in callees also begins some longer name. */
static bool callers_begin_names(const struct printed_table *table)
{
    struct known_texts starts = {0};
    ARRAY_EACH (row, &table->rows) {
        char *name = alloc_text(own_name(table, row)), *slash = strrchr(name, '/');
        if (slash) {
            *slash = '\0';
            know(&starts, name);
        }
        free(name);
    }
    bool any = false, all = true;
    ARRAY_EACH (row, &table->rows) {
        bool begins = is_known(&starts, own_name(table, row));
        any |= begins;
        all &= begins || row->total_ns <= row->self_ns + row->self_ns / 2 + NS_PER_MS;
    }
    text_numbering_free(&starts.numbering);
    return any && all;
}

/* A name such as I/O stays whole, since no routine is called I. */
static void unpack(struct printed_table *table, struct printed_row *row, struct known_texts *ends)
{
    char *packed = alloc_text(own_name(table, row)), *piece = packed;
    name_list outermost_first = {0};
    size_t tries = 0;
    for (char *slash = packed; tries++ < DEEPEST_PATH && (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        if (is_known(ends, piece) || is_known(ends, packed)) {
            ARRAY_PUSH(&outermost_first, text_number(&table->names, piece));
            piece = slash + 1;
        }
        *slash = '/';
    }
    row->path.items[0] = text_number(&table->names, piece);
    table->has_paths |= outermost_first.count > 0;
    while (outermost_first.count)
        ARRAY_PUSH(&row->path, outermost_first.items[--outermost_first.count]);
    free(outermost_first.items);
    free(packed);
}

static void unpack_all(struct printed_table *table)
{
    struct known_texts ends = {0};
    ARRAY_EACH (row, &table->rows) {
        const char *name = own_name(table, row), *slash = strrchr(name, '/');
        know(&ends, name);
        know(&ends, slash ? slash + 1 : name);
    }
    ARRAY_EACH (row, &table->rows)
        unpack(table, row, &ends);
    text_numbering_free(&ends.numbering);
}

/* Hookline writes a caller's blanks as underscores. */
static void restore_blanks(struct printed_table *table)
{
    size_t count = table->names.texts.count;
    uint32_t *meant = alloc_zeroed(count, sizeof *meant); /* a name plus one */
    ARRAY_EACH (row, &table->rows) {
        char *joined = alloc_text(own_name(table, row));
        for (char *blank = joined; (blank = strchr(blank, ' '));)
            *blank = '_';
        uint32_t name = text_number(&table->names, joined);
        if (name < count && meant[name] != name + 1)
            meant[name] = row->path.items[0] + 1;
        free(joined);
    }
    ARRAY_EACH (row, &table->rows)
        for (uint32_t *name = row->path.items + 1; name < row->path.items + row->path.count; name++)
            *name = meant[*name] ? meant[*name] - 1 : *name;
    free(meant);
}

void drhook_paths_resolve(struct printed_table *table)
{
    bool outnumber_routines = table->routines && (long)table->names.texts.count > table->routines;
    if (table->has_paths)
        restore_blanks(table);
    else if (outnumber_routines || callers_begin_names(table))
        unpack_all(table);
}

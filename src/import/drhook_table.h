/* One process's profile, as Dr.Hook has printed it. */
#ifndef HOOKLINE_IMPORT_DRHOOK_TABLE_H
#define HOOKLINE_IMPORT_DRHOOK_TABLE_H

#include "import/builder.h"

typedef ARRAY(uint32_t) name_list;

struct printed_row {
    name_list path;  /* of the table's names: its own, then its callers, innermost first */
    uint32_t thread; /* from 0 */
    uint64_t self_ns, total_ns, calls;
    bool is_starred; /* another row has the same name */
};

struct printed_table {
    size_t first_line;
    long proc, procs, threads, routines; /* 0 where the header does not say */
    bool is_cpu_time, has_time, has_memory;
    uint64_t whole_ns, started_epoch_ns, resident_bytes;
    ARRAY(uint64_t) thread_ns;
    int figure_count; /* on each row, before the name; 0 until the headings have come */
    bool has_paths;
    struct text_numbering names;
    ARRAY(struct printed_row) rows;
};

/* Whether a line holds the start of a profile of times, or of memory. */
bool drhook_begins_profile(const char *line);
bool drhook_begins_memory_profile(const char *line);

/* Reads from the line after the first, up to the next profile. False after input_fail. Either way
 * drhook_table_free must follow. */
bool drhook_table_read(struct printed_table *table, struct input *input);
void drhook_table_free(struct printed_table *table);

/* drhook_paths.c. Splits names such as MAIN/SOLVE if they are packed call paths, and gives callers
 * the names that they have in their own rows. */
void drhook_paths_resolve(struct printed_table *table);

#endif

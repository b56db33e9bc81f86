/* Chooses the source lines that profile.db keeps, and writes them. A zeroed one is empty. */
#ifndef HOOKLINE_MERGE_KEPT_SOURCE_H
#define HOOKLINE_MERGE_KEPT_SOURCE_H

#include "merge/database.h"
#include "symbols/symbols.h"

struct line_range {
    uint32_t first, last;
};

typedef ARRAY(struct line_range) line_ranges;

struct wanted_file {
    const char *module_path;
    uint64_t weight_ns;
    line_ranges lines;
};

struct kept_source {
    struct text_numbering paths;
    ARRAY(struct wanted_file) files; /* by the path's number */
};

/* Asks for lines `first` to `last`, and returns the file's number. `module_path` must last. */
uint32_t kept_source_want(struct kept_source *kept, const char *module_path, const char *path,
                          uint32_t first, uint32_t last);

/* Asks for the lines around a frame, and for its function down to there if time was spent in it. */
void kept_source_want_frame(struct kept_source *kept, const char *module_path,
                            const struct source_frame *frame, uint64_t weight_ns);

/* The heaviest files first, until the bound is reached. Also frees `kept`. */
void kept_source_write(struct kept_source *kept, struct database *database);

#endif

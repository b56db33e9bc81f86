/* Keeps the hot machine code, and the source around every location, while locations are named. */
#ifndef HOOKLINE_MERGE_LISTING_ROWS_H
#define HOOKLINE_MERGE_LISTING_ROWS_H

#include "merge/contexts.h"
#include "merge/kept_source.h"

struct code_weight {
    uint64_t self_ns, total_ns;
};

struct hot_code {
    struct machine_code code;
    struct code_weight weight;
};

struct listing_writer {
    const struct contexts *contexts;
    struct database *database;
    struct code_weight *weights; /* by location */
    uint64_t all_ns;
    ARRAY(struct hot_code) functions; /* of the module being named */
    struct kept_source source;
};

struct listing_writer listing_rows_begin(const struct contexts *contexts,
                                         struct database *database);

/* A module's locations come by rising address, and then listing_rows_end_module. */
void listing_rows_add(struct listing_writer *writer, struct symbols *symbols, uint32_t location,
                      const struct source_frame *frames, size_t frame_count);
void listing_rows_end_module(struct listing_writer *writer, struct symbols *symbols,
                             uint32_t module);
void listing_rows_end(struct listing_writer *writer);

#endif

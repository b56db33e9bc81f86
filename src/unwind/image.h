/* A loaded ELF file, as its headers in memory describe it. All addresses are run-time ones. */
#ifndef HOOKLINE_UNWIND_IMAGE_H
#define HOOKLINE_UNWIND_IMAGE_H

#include "format/loader.h"
#include "unwind/link_map.h"
#include "unwind/unwind.h"

struct image {
    uint64_t bias, entry;
    struct range code;             /* from the first executable segment to the last */
    struct range first_mapping;    /* it starts with the ELF header */
    struct range search_table;     /* .eh_frame_hdr */
    const struct unwind_row *rows; /* in its place */
    uint64_t row_count;
    struct range build_id;
    struct range segments[MEMORY_SEGMENTS]; /* readable: code, unwind tables and the GOT */
};

/* Fails unless the headers agree with the link, so a module that is half unloaded is left out. */
bool image_read(struct memory *memory, const struct link *link,
                const struct loader_anchors *anchors, struct image *image);

/* From the address of its ELF header alone. */
bool image_read_mapped(struct memory *memory, uint64_t start, struct image *image);

#endif

/* A loaded ELF file, as its headers in memory describe it. All addresses are run-time ones. */
#ifndef HOOKLINE_UNWIND_IMAGE_H
#define HOOKLINE_UNWIND_IMAGE_H

#include "format/loader.h"
#include "unwind/link_map.h"

struct image {
    uint64_t bias, entry;
    struct range code;          /* from the first executable segment to the last */
    struct range first_mapping; /* it starts with the ELF header */
    struct range search_table;  /* .eh_frame_hdr */
    struct range build_id;
    struct range segments[MEMORY_SEGMENTS]; /* readable: code, unwind tables and the GOT */
};

/* Fails unless the headers agree with the link, so a module that is half unloaded is left out. */
bool image_read(struct memory *memory, const struct link *link,
                const struct loader_anchors *anchors, struct image *image);

#endif

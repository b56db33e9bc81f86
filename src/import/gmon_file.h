/* The records of a gmon.out, by link-time address. */
#ifndef HOOKLINE_IMPORT_GMON_FILE_H
#define HOOKLINE_IMPORT_GMON_FILE_H

#include <stdint.h>

#include "exchange/gmon.h"
#include "import/input.h"

struct gmon_histogram {
    uint64_t low, high;
    uint32_t bin_count, rate_hz;
    const char *bins; /* of 16 bits each, in the input's bytes */
};

struct gmon_file {
    ARRAY(struct gmon_histogram) histograms;
    ARRAY(struct gmon_arc) arcs;
};

/* Whether one begins at the input's offset. */
bool gmon_file_begins(const struct input *input);

/* Reads up to the end, or to the next of several that were joined. False after input_fail. Either
 * way the caller frees both arrays. */
bool gmon_file_read(struct gmon_file *file, struct input *input, size_t address_bytes);

/* As far as its histogram tells. */
bool gmon_file_is_from_glibc(const struct gmon_file *file);

#endif

/* A Fortran file as bytes and lines. Nothing here assumes an encoding or a last newline. */
#ifndef HOOKLINE_INSTRUMENT_SOURCE_H
#define HOOKLINE_INSTRUMENT_SOURCE_H

#include <stdbool.h>

#include "base/array.h"

enum { STANDARD_FIXED_COLUMNS = 72, FREE_COLUMNS = 132, LABEL_LIMIT = 100000 };

/* Followed by a NUL once anything, even nothing, has been added. */
typedef ARRAY(char) byte_array;

struct source {
    const char *path;
    const char *bytes; /* followed by a NUL */
    size_t size;
    bool is_fixed, is_preprocessed;
    size_t fixed_columns;
    struct interfaces *interfaces; /* those of other files, or NULL */
};

/* Offsets: the text is from `start` to `end`, and its line ending from there to `next`. */
struct source_line {
    size_t start, end, next;
};

/* Sets the path, and the form as compilers take it from the suffix. False if it is not Fortran's.
 */
bool source_name(struct source *source, const char *path);

/* Past the byte-order mark, if there is one. */
size_t source_start(const struct source *source);

struct source_line source_line_at(const struct source *source, size_t start);
size_t source_skip_blanks(const struct source *source, size_t at, size_t end);
void source_append(byte_array *out, const char *bytes, size_t count);
void source_append_text(byte_array *out, const char *text);

#endif

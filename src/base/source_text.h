/* Reads a source file into lines, numbered as compilers number them. */
#ifndef HOOKLINE_BASE_SOURCE_TEXT_H
#define HOOKLINE_BASE_SOURCE_TEXT_H

#include <stdbool.h>
#include <time.h>

#include "base/array.h"

struct source_text {
    char *bytes;
    ARRAY(const char *) starts; /* of each line, and then of what would follow the last */
    time_t modified_s;
};

/* False unless `path` is a readable, regular file of a plausible size. Either way,
 * source_text_free must follow. */
bool source_text_read(struct source_text *source, const char *path);
void source_text_free(struct source_text *source);

/* Line `number`, from 1, as printable UTF-8 without tabs, cut if it is very long. The caller frees
 * it. NULL if there is no such line. */
char *source_text_line(const struct source_text *source, size_t number);

/* The same line for quoting alone: no indentation, a blank for each tab, other bytes as they are.
 */
char *source_text_quote(const struct source_text *source, size_t number);

/* A file that is newer than the code built from it may no longer have its lines where they were. */
bool source_text_is_newer(const struct source_text *source, const char *module_path);

#endif

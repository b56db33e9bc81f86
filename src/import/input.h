/* One file that is being imported: its bytes, its lines, and what is wrong with it. */
#ifndef HOOKLINE_IMPORT_INPUT_H
#define HOOKLINE_IMPORT_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/array.h"

struct input {
    const char *path;
    const char *bytes; /* all of the file */
    size_t length;
    size_t offset;      /* of what is read next; a binary format moves it by itself */
    size_t line_number; /* of the last line given, from 1; it stays 0 in a binary format */
    bool line_is_cut;   /* the file ends in that line, with no newline */
    char *problem;      /* the first failure, as "PATH:LINE: cause" */
    ARRAY(char) line;
};

/* Reads a file or a pipe whole, or sets `problem`. Either way input_close must follow. */
bool input_open(struct input *input, const char *path);

/* The same for a copy of bytes that are already in memory. */
void input_from_bytes(struct input *input, const char *path, const void *bytes, size_t length);
void input_close(struct input *input);

/* The next line that is not blank, without a byte order mark, its LF or CRLF and its trailing
 * blanks, or NULL at the end. The caller may change it, and it lasts until the next call. */
char *input_line(struct input *input);

/* Makes input_line give the last line again, as it was: for the first line of the next of several
 * files that were joined. */
void input_unread_line(struct input *input);

/* Skips a job's log, or whatever else precedes the next line that `is_wanted`, and gives that. */
char *input_find_line(struct input *input, bool (*is_wanted)(const char *line));

void input_rewind(struct input *input);

/* Sets `problem` at the last line given, and returns false. A cause ends with the next step:
 * "the file ends inside a row; copy it again". */
bool input_fail(struct input *input, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "PATH:LINE", or only the path before any line. The caller frees it. */
char *input_place(const struct input *input);

#endif

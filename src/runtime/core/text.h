/* Short texts without stdio. All of it is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_TEXT_H
#define HOOKLINE_RUNTIME_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* What does not fit is left out; the bytes always end in a NUL. */
struct text {
    char *bytes;
    size_t capacity, length;
};

void text_add(struct text *text, const char *part);
/* For a terminal: control characters become question marks, as does NULL. */
void text_add_printable(struct text *text, const char *part);
void text_add_number(struct text *text, uint64_t number, unsigned base);

/* Writes to standard error, unless that would block or raise SIGPIPE. */
void text_print(const struct text *text);

#endif

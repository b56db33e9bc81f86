/* How each kind of hook is written, and how it is recognized. */
#ifndef HOOKLINE_INSTRUMENT_STYLES_H
#define HOOKLINE_INSTRUMENT_STYLES_H

#include <stdbool.h>
#include <stddef.h>

/* In a statement that is added: where a continuation line may begin. */
#define MAY_BREAK "\n"

/* What a style does not need is NULL. In `begin` and `end`, @ stands for the name. */
struct style {
    const char *name;
    const char *use, *declaration, *begin, *end;
    const char *include;  /* the header that defines its macros */
    const char *reserved; /* names that the procedure must not have, with blanks between */
};

extern const struct style *const default_style;

const struct style *style_named(const char *name);

/* `begin` or `end` with the name filled in. The caller frees it. */
char *style_hook(const char *pattern, const char *name);

/* Part of a statement's text. */
struct phrase {
    const char *text;
    size_t length;
};

struct hook {
    bool is_begin;
    struct phrase name;
    struct phrase key; /* what pairs an end with its begin */
};

/* Whether a statement is a hook of any style. */
bool style_read_hook(const char *text, struct hook *hook);

#endif

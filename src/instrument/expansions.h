/* What macros and included files stand for, as far as the source and its folder show. */
#ifndef HOOKLINE_INSTRUMENT_EXPANSIONS_H
#define HOOKLINE_INSTRUMENT_EXPANSIONS_H

#include "instrument/scanner.h"

struct expansion {
    char *name; /* a macro's is in lower case */
    bool is_file;
    struct scan scan;
};

typedef ARRAY(struct expansion) expansion_list;

enum holding {
    HOLDS_DECLARATION = 1,
    HOLDS_PRELUDE = 2,  /* USE or IMPLICIT, which no declaration may precede */
    HOLDS_FUNCTION = 4, /* what may define a statement function */
    HOLDS_ACTION = 8,
    HOLDS_EXIT = 16, /* or ENTRY */
    HOLDS_UNKNOWN = 32,
    HOLDS_UNREAD_HEADER = 64,
};

void expansions_gather(expansion_list *list, const struct source *source, const struct scan *scan);
void expansions_free(expansion_list *list);

/* Whether the statement includes that file, or begins with that macro. */
bool expansion_is_used_by(const struct expansion *expansion, const struct statement *statement);

/* The `holding` bits of a macro or an include, over all its definitions. */
unsigned expansions_holdings(const expansion_list *list, const struct statement *statement);

#endif

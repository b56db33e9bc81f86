/* From lines of either source form to statements. It knows nothing of what they mean. */
#ifndef HOOKLINE_INSTRUMENT_SCANNER_H
#define HOOKLINE_INSTRUMENT_SCANNER_H

#include "instrument/source.h"

/* Set in each character of a string or Hollerith constant, so that none looks like syntax. */
enum { QUOTED = 0x80 };

struct statement {
    /* Without label, blanks or comments, and in lower case outside strings. A preprocessor line
     * begins with '#', and a compiler directive with '!', as in "!$ompdo". */
    const char *text;
    size_t text_offset;
    size_t line, label;
    size_t line_start;    /* these four are offsets in the source */
    size_t start;         /* of the label, if there is one */
    size_t body;          /* after the label */
    size_t next_line;     /* after its last line */
    size_t action;        /* of what follows the first closed parenthesis, as in a logical IF */
    size_t branch;        /* of #if, where it begins; 0 outside any */
    size_t overlong_line; /* one whose code runs on beyond the last column, or 0 */
    bool shares_line;     /* it follows a semicolon */
    bool is_optional;     /* behind a sentinel such as !$, so only some builds see it */
    bool is_tangled;      /* it begins on a continuation line, or ends in another branch */
    bool is_unbalanced;
};

struct branch {
    size_t parent;
    size_t first; /* of the same #if */
};

struct scan {
    ARRAY(struct statement) statements;
    ARRAY(struct branch) branches;
    byte_array texts;
    const char *problem; /* why the file cannot be read, or NULL */
    size_t problem_line;
};

void scan_source(struct scan *scan, const struct source *source);
void scan_free(struct scan *scan);

/* Whether two branches of one #if lie between them, so that no build sees both. */
bool scan_are_alternatives(const struct scan *scan, size_t branch, size_t other);

/* The column of an offset, from 0, with the tab of fixed form's label field expanded. */
size_t scan_column(const struct source *source, size_t offset);

#endif

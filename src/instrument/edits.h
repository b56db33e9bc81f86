/* Changes to a source. All are insertions and each bears a mark, so that removing them needs no
 * record and keeps whatever else has changed. */
#ifndef HOOKLINE_INSTRUMENT_EDITS_H
#define HOOKLINE_INSTRUMENT_EDITS_H

#include "instrument/source.h"

/* On a line that was added. */
#define ADDED_MARK "!<hookline>"
/* Where a line was cut. Its rest follows the added lines, in its old columns. */
#define CUT_MARK "!<hookline+>"

struct edit {
    size_t at;          /* the start of a line, or the place where one is cut */
    size_t order;       /* among those at the same place */
    bool ends_cut_line; /* the text stays before the cut, as THEN does */
    size_t label, indent;
    char *text;
};

typedef ARRAY(struct edit) edit_list;

/* Takes over the edit's text. */
void edits_add(edit_list *edits, struct edit edit);
void edits_truncate(edit_list *edits, size_t count);

/* With `keeps_line_numbers`, line markers give every line its old number and file name. */
void edits_apply(edit_list *edits, const struct source *source, bool keeps_line_numbers,
                 byte_array *out);

#endif

/* Adding and checking the hooks of one source, in memory. */
#ifndef HOOKLINE_INSTRUMENT_INSTRUMENT_H
#define HOOKLINE_INSTRUMENT_INSTRUMENT_H

#include "instrument/source.h"
#include "instrument/styles.h"

struct remark {
    size_t line;
    char *text;
};

/* Starts zeroed. */
struct outcome {
    byte_array bytes; /* the new source, if any procedure was hooked */
    size_t hooked;
    bool is_unreadable; /* the one remark says why */
    ARRAY(struct remark) remarks;
};

/* The remarks list what was left alone. */
void instrument_source(const struct source *source, const struct style *style,
                       bool keeps_line_numbers, struct outcome *outcome);

/* The remarks are findings. With `demanded`, so is a procedure that could take hooks of that style
 * and has none. */
void instrument_check(const struct source *source, const struct style *demanded,
                      struct outcome *outcome);

/* Takes over the text. */
void outcome_remark(struct outcome *outcome, size_t line, char *text);
void outcome_free(struct outcome *outcome);

#endif

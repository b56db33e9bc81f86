/* The table of ranks in `top`. */
#ifndef HOOKLINE_LIVE_RANK_TABLE_H
#define HOOKLINE_LIVE_RANK_TABLE_H

#include "live/activity.h"
#include "live/canvas.h"

enum rank_order { BY_RANK, BY_STATE, BY_CPU, BY_MPI, BY_MEMORY, RANK_ORDER_COUNT };

extern const char *const rank_order_names[RANK_ORDER_COUNT];

struct rank_row {
    const struct rank_activity *rank;
    double key;
};

typedef ARRAY(struct rank_row) rank_rows;

/* The largest figure comes first, or the rarest state. The caller frees the items. */
rank_rows rank_table_sort(const struct activity *activity, enum rank_order order, bool reversed);

/* How many ranks are in each state, the commonest first. The caller frees the items. */
amounts rank_table_census(const struct activity *activity, struct text_numbering *labels);

/* The headings on `line`, and `count` rows beneath. */
void rank_table_draw(struct canvas *canvas, int line, const struct activity *activity,
                     const struct rank_row *rows, size_t count, enum rank_order order);

#endif

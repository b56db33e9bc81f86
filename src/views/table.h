/* A view's rows are JSON objects, so that text, CSV and JSON show the same numbers. */
#ifndef HOOKLINE_VIEWS_TABLE_H
#define HOOKLINE_VIEWS_TABLE_H

#include "base/json.h"
#include "profile/tally.h"
#include "views/page.h"

enum cell_look {
    LOOK_TEXT,
    LOOK_FILE_NAME, /* a path's last part */
    LOOK_COUNT,
    LOOK_FIGURE, /* text that is aligned as numbers are */
    LOOK_SECONDS,
    LOOK_SHARE,
    LOOK_BYTES,
    LOOK_RANK,
    LOOK_BAR, /* relative to the column's largest value */
};

enum column_flag {
    COLUMN_IF_RANKS = 1 << 0,    /* only when several ranks are chosen */
    COLUMN_IF_ANY = 1 << 1,      /* only when some row shown has something in it */
    COLUMN_IF_ONE_RANK = 1 << 2, /* makes room for min, mean and max */
    COLUMN_FITS_PAGE = 1 << 3,   /* its text is cut to the width that the other columns leave */
};

/* How text shows one key of the rows. A list of them ends with a zeroed one. */
struct column {
    const char *key, *heading;
    enum cell_look look;
    unsigned flags;
    int width_limit; /* of text; 0 for none */
};

#define SPREAD_COLUMNS                                                                             \
    {"min_s", "min", LOOK_SECONDS, COLUMN_IF_RANKS, 0},                                            \
        {"mean_s", "mean", LOOK_SECONDS, COLUMN_IF_RANKS, 0},                                      \
        {"max_s", "max", LOOK_SECONDS, COLUMN_IF_RANKS, 0},                                        \
    {                                                                                              \
        "slowest_rank", "slowest", LOOK_RANK, COLUMN_IF_RANKS, 0                                   \
    }
#define SPREAD_KEYS "min_s,mean_s,max_s,slowest_rank"

/* Sets the SPREAD_KEYS. */
void row_set_spread(json_t *row, const struct tally *tally, size_t key, size_t column);

/* Shows the first `row_limit` rows, and returns how many that was. */
size_t table_print_text(struct page *page, const json_t *rows, const struct column *columns,
                        size_t row_limit, bool several_ranks);

/* `keys` is the heading line: the keys, between commas. */
void table_print_csv(FILE *out, const json_t *rows, const char *keys);

#endif

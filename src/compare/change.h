/* One figure on both sides, and whether it has changed. */
#ifndef HOOKLINE_COMPARE_CHANGE_H
#define HOOKLINE_COMPARE_CHANGE_H

#include "compare/study.h"

struct change {
    size_t quantity;
    bool known[SIDE_COUNT];
    struct observations sides[SIDE_COUNT];
    double means[SIDE_COUNT];
    struct difference difference; /* all zero unless both are known */
    bool changed;
};

/* Of the figure that the user asked about, which is one test. */
struct change change_judged(const struct study *study);
struct change change_of_total(const struct study *study, size_t quantity);

/* `test_count` comes from change_test_count. */
struct change change_of_row(const struct study *study, const struct ledger *ledger, uint32_t row,
                            size_t quantity, size_t test_count);

/* How many rows are large enough for a change to matter. */
size_t change_test_count(const struct study *study, const struct ledger *ledger, size_t quantity);

/* Whether the row has anything, of any quantity, in a run of that side. */
bool change_row_is_in(const struct study *study, const struct ledger *ledger, uint32_t row,
                      enum side side);

struct mover {
    const char *name; /* NULL if no row moved that way */
    struct change change;
};

/* The row that moved furthest in the direction of `sign`; a real change before any other. */
struct mover change_largest(const struct study *study, const struct ledger *ledger, size_t quantity,
                            double sign);

json_t *change_describe(const struct study *study, const struct change *change);

/* With key, label, unit and basis. */
json_t *change_describe_fully(const struct study *study, const struct change *change);

#endif

/* Orders to a run's keepers. Nodes share only the run folder, so orders are appended to a file in
 * it, and each keeper leaves word there of how many it has carried out. */
#ifndef HOOKLINE_STORE_ORDERS_H
#define HOOKLINE_STORE_ORDERS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* A keeper saves its records after any order. */
enum order_kind {
    ORDER_SAVE = 1,
    ORDER_PAUSE = 2,
    ORDER_RESUME = 3,
    /* The rest are about one job. */
    ORDER_EXAMINE = 4,   /* a watchdog is at work, so no other need start soon */
    ORDER_DIAGNOSED = 5, /* nor ever */
    ORDER_END_HUNG = 6,
};

struct order {
    uint64_t kind;
    uint64_t job; /* see process_job */
};

typedef ARRAY(struct order) order_list;

/* Returns how many orders there are with this one, or 0 with errno. */
uint64_t orders_append(const char *folder, struct order order);

/* Those after the first `known`. Only our own user's file is read. */
order_list orders_read(const char *folder, uint64_t known);

void orders_answer(const char *folder, const char *node, uint64_t done);
uint64_t orders_answered(const char *folder, const char *node);

#endif

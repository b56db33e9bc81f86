/* Carries out the orders that commands and other nodes leave in the run folder. */
#include "arch/clock.h"
#include "keeper/keeper.h"
#include "store/orders.h"

#define ORDERS_INTERVAL_NS (700 * NS_PER_MS)

static void carry_out(struct keeper *keeper, const struct order *order)
{
    switch (order->kind) {
    case ORDER_PAUSE:
    case ORDER_RESUME:
        pausing_set(keeper, order->kind == ORDER_PAUSE);
        break;
    case ORDER_EXAMINE:
    case ORDER_DIAGNOSED:
        stalls_postpone(keeper, order->job, order->kind == ORDER_DIAGNOSED);
        break;
    case ORDER_END_HUNG:
        stalls_end_job(keeper, order->job);
        break;
    default:
        break;
    }
}

void obeying_look(struct keeper *keeper)
{
    keeper->orders_due_ns = clock_ns(CLOCK_MONOTONIC) + ORDERS_INTERVAL_NS;
    pausing_look(keeper);
    if (!keeper->claim.folder)
        return;
    order_list orders = orders_read(keeper->claim.folder, keeper->orders_done);
    ARRAY_EACH (order, &orders)
        carry_out(keeper, order);
    if (orders.count) {
        keeper->orders_done += orders.count;
        blocked_sample_all(keeper);
        records_save(keeper, false);
        orders_answer(keeper->claim.folder, keeper->node, keeper->orders_done);
    }
    free(orders.items);
}

/* Carries out the orders that commands and other nodes leave in the run folder. */
#include "arch/clock.h"
#include "base/alloc.h"
#include "keeper/keeper.h"
#include "store/orders.h"

#define ORDERS_INTERVAL_NS (700 * NS_PER_MS)

static void carry_out(struct keeper *keeper, const struct order *order)
{
    switch (order->kind) {
    case ORDER_PAUSE:
    case ORDER_RESUME:
        pausing_set(keeper, order->kind == ORDER_PAUSE);
        if (order->kind == ORDER_RESUME)
            holding_release_all(keeper);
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

struct reading {
    struct errand errand;
    const char *folder;
    uint64_t known;
    order_list orders;
};

static void read_orders(struct errand *errand)
{
    struct reading *reading = (struct reading *)errand;
    reading->orders = orders_read(reading->folder, reading->known);
}

/* Two readings may overlap. The save that follows answers the orders. */
static void obey(struct keeper *keeper, struct errand *errand)
{
    struct reading *reading = (struct reading *)errand;
    uint64_t end = reading->known + reading->orders.count;
    if (keeper->orders_done < end) {
        for (; keeper->orders_done < end; keeper->orders_done++)
            carry_out(keeper, &reading->orders.items[keeper->orders_done - reading->known]);
        blocked_sample_all(keeper);
        keeper->save_due_ns = 0;
    }
    keeper->is_reading_orders = false;
    free(reading->orders.items);
    free(reading);
}

static struct errand *new_reading(struct keeper *keeper)
{
    struct reading *reading = alloc_zeroed(1, sizeof *reading);
    *reading = (struct reading){.errand = {.work = read_orders, .finish = obey},
                                .folder = keeper->claim.folder,
                                .known = keeper->orders_done};
    keeper->is_reading_orders = true;
    return &reading->errand;
}

void obeying_look(struct keeper *keeper)
{
    keeper->orders_due_ns = clock_ns(CLOCK_MONOTONIC) + ORDERS_INTERVAL_NS;
    pausing_look(keeper);
    if (keeper->claim.folder && keeper->watched.count && !keeper->is_reading_orders)
        errands_send(new_reading(keeper));
}

void obeying_look_now(struct keeper *keeper)
{
    if (keeper->claim.folder)
        errands_await(keeper, new_reading(keeper), FILES_PATIENCE_NS);
}

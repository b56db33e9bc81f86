/* A process's resident memory over time. The keeper's looks say how much there is, and the samples
 * that the threads took in between say when it grew, and in which code. */
#ifndef HOOKLINE_KEEPER_RESIDENT_H
#define HOOKLINE_KEEPER_RESIDENT_H

#include "keeper/keeper.h"

/* With `readable` false the process has become another program, and only its samples count. */
void resident_look(struct watched *watched, bool readable);

/* Copies the history into the arena. */
void resident_publish(struct watched *watched);
void resident_free(struct resident_watch *watch);

/* resident_history.c. A full history becomes coarser. */
struct bounded_history {
    struct resident_history stored;
    uint64_t point_width_ns;
};

void history_add_reading(struct bounded_history *history, uint64_t ns, uint64_t bytes,
                         uint64_t data_bytes);
void history_add_rise(struct bounded_history *history, struct resident_rise rise);

#endif

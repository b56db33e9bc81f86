/* The pages of `top`, drawn to any size. */
#ifndef HOOKLINE_LIVE_DASHBOARD_H
#define HOOKLINE_LIVE_DASHBOARD_H

#include "live/rank_table.h"

/* What the user has chosen. Drawing keeps it within what there is. */
struct dashboard {
    enum rank_order order;
    bool reversed;
    bool is_open; /* the chosen rank has the screen */
    int chosen_rank;
    long move;       /* of the choice or the open page, in lines, since the last drawing */
    long first_row;  /* of the table */
    long first_line; /* of the open page */
};

/* With a height of 0 it shows all ranks, and no keys. */
void dashboard_draw(struct dashboard *dashboard, struct canvas *canvas, int height,
                    struct activity *activity);

#endif

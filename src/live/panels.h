/* The bars in `top`: the hottest functions, MPI calls and live communicators. */
#ifndef HOOKLINE_LIVE_PANELS_H
#define HOOKLINE_LIVE_PANELS_H

#include "live/activity.h"
#include "live/canvas.h"

/* Of some ranks that follow each other. Takes at most `height` lines, from `line` on. */
void panels_draw(struct canvas *canvas, int line, int height, const struct activity *activity,
                 const struct rank_activity *ranks, size_t count);

#endif

/* `top` on a terminal. A build without ncurses has screen_absent.c instead. */
#ifndef HOOKLINE_LIVE_SCREEN_H
#define HOOKLINE_LIVE_SCREEN_H

#include "live/dashboard.h"

/* Shows the job until the user quits. Returns NULL, or why there can be no screen. */
const char *screen_show(struct dashboard *dashboard, struct activity *activity);

#endif

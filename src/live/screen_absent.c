#include "live/screen.h"

const char *screen_show(struct dashboard *dashboard, struct activity *activity)
{
    (void)dashboard;
    (void)activity;
    return "this Hookline was built without ncurses (Debian: libncurses-dev)";
}

/* ncurses is loaded on demand, since the keeper is the same program and compute nodes may lack it.
 */
#ifndef HOOKLINE_LIVE_NCURSES_CALLS_H
#define HOOKLINE_LIVE_NCURSES_CALLS_H

#define NCURSES_NOMACROS
#include <ncurses.h>

/* clang-format off */
#define NCURSES_CALLS(X) \
    X(COLOR_PAIR) X(cbreak) X(curs_set) X(delscreen) X(endwin) X(getmaxx) X(getmaxy) X(init_pair) \
    X(keypad) X(mvwaddstr) X(mvwchgat) X(newterm) X(newwin) X(noecho) X(set_escdelay) \
    X(start_color) X(tigetstr) X(use_default_colors) X(wattrset) X(wclrtoeol) X(werase) X(wgetch) \
    X(wrefresh) X(wtimeout)
/* clang-format on */

#define NCURSES_POINTER(name) __typeof__(name) *(name);

extern struct ncurses_calls {
    NCURSES_CALLS(NCURSES_POINTER)
} ncurses;

/* Returns NULL, or why it cannot be used. */
const char *ncurses_load(void);

#endif

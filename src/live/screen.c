#include "live/screen.h"

#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "live/ncurses_calls.h"

enum { ESCAPE = 27, ESCAPE_DELAY_MS = 50, FAR = 1 << 30 };

static WINDOW *window; /* fills the terminal, also after that is resized */
static bool has_colours;

static bool terminal_reads_utf8(void)
{
    locale_t users = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    bool reads = users && strcmp(nl_langinfo_l(CODESET, users), "UTF-8") == 0;
    if (users)
        freelocale(users);
    return reads;
}

/* Without this, every colour pair is the terminal's plain text. */
static void start_colours(void)
{
    const char *refusal = getenv("NO_COLOR");
    if ((refusal && *refusal) || ncurses.start_color() != OK)
        return;
    has_colours = true;
    ncurses.use_default_colors();
    ncurses.init_pair(INK_ALARM, COLOR_RED, -1);
    ncurses.init_pair(INK_ACCENT, COLOR_CYAN, -1);
    ncurses.init_pair(INK_GOOD, COLOR_GREEN, -1);
    ncurses.init_pair(INK_WAITING, COLOR_YELLOW, -1);
}

static void paint(struct dashboard *dashboard, struct activity *activity)
{
    static const attr_t weights[] = {
        [INK_STRONG] = A_BOLD, [INK_FAINT] = A_DIM, [INK_ALARM] = A_BOLD, [INK_WAITING] = A_NORMAL};
    struct canvas canvas = {.width = ncurses.getmaxx(window), .has_blocks = terminal_reads_utf8()};
    dashboard_draw(dashboard, &canvas, ncurses.getmaxy(window), activity);
    ncurses.werase(window);
    ARRAY_EACH (stroke, &canvas.strokes) {
        ncurses.wattrset(window, weights[stroke->ink] | (stroke->ink >= INK_ALARM && has_colours
                                                             ? ncurses.COLOR_PAIR(stroke->ink)
                                                             : 0));
        ncurses.mvwaddstr(window, stroke->line, stroke->column, stroke->text);
    }
    if (canvas.marked_line)
        ncurses.mvwchgat(window, canvas.marked_line, 0, -1, A_REVERSE, 0, NULL);
    ncurses.wrefresh(window);
    canvas_free(&canvas);
}

static long lines_moved_by(int key)
{
    const struct {
        int key;
        long move;
    } moves[] = {{KEY_UP, -1},
                 {'k', -1},
                 {KEY_DOWN, 1},
                 {'j', 1},
                 {KEY_HOME, -FAR},
                 {KEY_END, FAR},
                 {KEY_PPAGE, -ncurses.getmaxy(window) / 2},
                 {KEY_NPAGE, ncurses.getmaxy(window) / 2}};
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (moves[i].key == key)
            return moves[i].move;
    return 0;
}

static void sort_by(struct dashboard *dashboard, int key)
{
    static const char keys[RANK_ORDER_COUNT] = {'r', 's', 'c', 'i', 'm'};
    for (enum rank_order order = 0; order < RANK_ORDER_COUNT; order++)
        if (keys[order] == key)
            *dashboard =
                (struct dashboard){.order = order,
                                   .reversed = order == dashboard->order && !dashboard->reversed,
                                   .chosen_rank = NO_RANK};
}

static void obey(struct dashboard *dashboard, struct activity *activity, int key)
{
    dashboard->move = lines_moved_by(key);
    if (key == '\n' || key == KEY_ENTER || key == KEY_RIGHT) {
        dashboard->is_open = true;
        dashboard->first_line = 0;
    } else if (key == ESCAPE || key == KEY_LEFT || key == KEY_BACKSPACE) {
        dashboard->is_open = false;
    } else if (key == 'a' && !activity->has_ended) {
        ncurses.wattrset(window, A_BOLD);
        ncurses.mvwaddstr(window, ncurses.getmaxy(window) - 1, 0, "Asking all nodes...");
        ncurses.wclrtoeol(window);
        ncurses.wrefresh(window);
        activity_refresh(activity, REACH_ALL_NODES);
    } else if (!dashboard->is_open) {
        sort_by(dashboard, key);
    }
}

/* Under nohup no signal says so. */
static bool terminal_is_gone(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) > 0;
}

const char *screen_show(struct dashboard *dashboard, struct activity *activity)
{
    const char *obstacle = ncurses_load();
    if (obstacle)
        return obstacle;
    SCREEN *terminal = ncurses.newterm(NULL, stdout, stdin);
    if (!terminal || !ncurses.tigetstr("cup")) {
        if (terminal)
            ncurses.endwin();
        return "this kind of terminal cannot show a live screen (see TERM)";
    }
    ncurses.cbreak();
    ncurses.noecho();
    window = ncurses.newwin(0, 0, 0, 0);
    ncurses.keypad(window, TRUE);
    ncurses.set_escdelay(ESCAPE_DELAY_MS);
    ncurses.curs_set(0);
    start_colours();
    for (int key = ERR; key != 'q' && key != 'Q' && !terminal_is_gone();
         key = ncurses.wgetch(window)) {
        obey(dashboard, activity, key);
        if (!activity->has_ended && clock_ns(CLOCK_MONOTONIC) >= activity->due_ns)
            activity_refresh(activity, REACH_THIS_NODE);
        paint(dashboard, activity);
        uint64_t left_ns = saturating_difference(activity->due_ns, clock_ns(CLOCK_MONOTONIC));
        ncurses.wtimeout(window, activity->has_ended ? -1 : (int)(left_ns / NS_PER_MS) + 1);
    }
    ncurses.endwin();
    ncurses.delscreen(terminal);
    return NULL;
}

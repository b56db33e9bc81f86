/* Lines of coloured text, which go to a screen or to a pipe alike. */
#ifndef HOOKLINE_LIVE_CANVAS_H
#define HOOKLINE_LIVE_CANVAS_H

#include "base/array.h"
#include "views/page.h"

enum ink { INK_PLAIN, INK_STRONG, INK_FAINT, INK_ALARM, INK_ACCENT, INK_GOOD, INK_WAITING };

struct stroke {
    int line, column;
    enum ink ink;
    char *text; /* printable */
};

/* Set the first two; the rest starts zeroed. */
struct canvas {
    int width;
    bool has_blocks; /* the terminal reads UTF-8 */
    ARRAY(struct stroke) strokes;
    int line_count;
    int marked_line; /* stands out as chosen, unless it is 0 */
};

/* A positive width aligns to the left, and a negative one to the right. Text is shortened to it,
 * and to the canvas. */
void canvas_put(struct canvas *canvas, int line, int column, int width, enum ink ink,
                const char *format, ...) __attribute__((format(printf, 6, 7)));

void canvas_bar(struct canvas *canvas, int line, int column, int width, enum ink ink, double share);

void canvas_print(struct canvas *canvas, struct page *page);
void canvas_free(struct canvas *canvas);

#endif

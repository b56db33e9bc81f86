#include "live/canvas.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

enum { LEAST_SHORTENED_WIDTH = 6 };

/* Takes the text. */
static void add_stroke(struct canvas *canvas, int line, int column, enum ink ink, char *text)
{
    ARRAY_PUSH(&canvas->strokes, (struct stroke){line, column, ink, text});
    canvas->line_count = line < canvas->line_count ? canvas->line_count : line + 1;
}

void canvas_put(struct canvas *canvas, int line, int column, int width, enum ink ink,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = alloc_vformat(format, arguments), *text = text_printable(raw);
    va_end(arguments);
    int room = abs(width) < canvas->width - column ? abs(width) : canvas->width - column;
    if (*text && (text_width(text) <= room || room >= LEAST_SHORTENED_WIDTH)) {
        char *fitted = text_fitted(text, room);
        add_stroke(canvas, line, column + (width < 0 ? room - text_width(fitted) : 0), ink, fitted);
    }
    free(text);
    free(raw);
}

void canvas_bar(struct canvas *canvas, int line, int column, int width, enum ink ink, double share)
{
    const char *cell = canvas->has_blocks ? "\u25a0" : "#";
    int room = width < canvas->width - column ? width : canvas->width - column;
    int length = (int)((share < 1 ? share : 1) * room + 0.5);
    if (room <= 0 || length <= 0)
        return;
    char *bar = alloc_zeroed((size_t)length + 1, strlen(cell));
    for (char *end = bar; length-- > 0;)
        end = stpcpy(end, cell);
    add_stroke(canvas, line, column, ink, bar);
}

static int in_reading_order(const void *first, const void *second)
{
    const struct stroke *a = first, *b = second;
    return a->line == b->line ? COMPARE(a->column, b->column) : COMPARE(a->line, b->line);
}

void canvas_print(struct canvas *canvas, struct page *page)
{
    static const enum style styles[] = {[INK_STRONG] = STYLE_STRONG,
                                        [INK_FAINT] = STYLE_FAINT,
                                        [INK_ALARM] = STYLE_WARNING,
                                        [INK_ACCENT] = STYLE_ACCENT,
                                        [INK_WAITING] = STYLE_PLAIN};
    ARRAY_SORT(&canvas->strokes, in_reading_order);
    int line = 0, column = 0;
    ARRAY_EACH (stroke, &canvas->strokes) {
        for (; line < stroke->line; line++, column = 0)
            page_end_line(page);
        for (; column < stroke->column; column++)
            page_put(page, STYLE_PLAIN, " ");
        page_put(page, styles[stroke->ink], stroke->text);
        column += text_width(stroke->text);
    }
    page_end_line(page);
}

void canvas_free(struct canvas *canvas)
{
    ARRAY_EACH (stroke, &canvas->strokes)
        free(stroke->text);
    free(canvas->strokes.items);
}

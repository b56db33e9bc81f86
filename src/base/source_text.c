#include "base/source_text.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { FILE_BYTES = 64 << 20, LINE_BYTES = 400, TAB_WIDTH = 8 };

/* GCC and Clang number lines that end in CR alone like any others. But where there are LFs too, a
 * CR may be a stray one, which gfortran does not count. */
static void find_lines(struct source_text *source, size_t length)
{
    const char *next = source->bytes, *end = next + length;
    int line_end = memchr(next, '\n', length) ? '\n' : '\r';
    next += strncmp(next, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    while (next < end) {
        ARRAY_PUSH(&source->starts, next);
        const char *found = memchr(next, line_end, (size_t)(end - next));
        next = found ? found + 1 : end;
    }
    ARRAY_PUSH(&source->starts, end);
}

bool source_text_read(struct source_text *source, const char *path)
{
    *source = (struct source_text){0};
    struct stat status;
    bool plausible =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= FILE_BYTES;
    FILE *file = plausible ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    source->modified_s = status.st_mtime;
    source->bytes = alloc_zeroed((size_t)status.st_size + 1, 1);
    find_lines(source, fread(source->bytes, 1, (size_t)status.st_size, file));
    fclose(file);
    return true;
}

void source_text_free(struct source_text *source)
{
    free(source->bytes);
    free(source->starts.items);
}

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static bool is_utf8(const char *start, const char *end)
{
    char *line = alloc_checked(strndup(start, (size_t)(end - start))), *valid = text_valid(line);
    bool same = strcmp(line, valid) == 0;
    free(line);
    free(valid);
    return same;
}

char *source_text_line(const struct source_text *source, size_t number)
{
    if (!number || number >= source->starts.count)
        return NULL;
    const char *next = source->starts.items[number - 1], *end = source->starts.items[number];
    while (end > next && strchr(" \t\f\r\n", end[-1]))
        end--;
    bool latin1 = !is_utf8(next, end);
    char line[LINE_BYTES + TAB_WIDTH + sizeof "..."], *out = line;
    for (int column = 0; next < end; next++) {
        bool continues = !latin1 && is_continuation(*next);
        if (out - line >= LINE_BYTES + (continues ? 3 : 0))
            break;
        column += !continues;
        if (*next == '\t') {
            for (*out++ = ' '; column % TAB_WIDTH; column++)
                *out++ = ' ';
        } else if (latin1 && *next & 0x80) {
            *out++ = (char)(0xc0 | (unsigned char)*next >> 6);
            *out++ = (char)(*next & 0xbf);
        } else {
            *out++ = (char)(strchr("\f\r", *next) ? ' ' : *next); /* NUL too */
        }
    }
    stpcpy(out, next < end ? "..." : "");
    return text_printable(line);
}

char *source_text_quote(const struct source_text *source, size_t number)
{
    if (!number || number >= source->starts.count)
        return NULL;
    const char *start = source->starts.items[number - 1];
    start += strspn(start, " \t");
    size_t length = strcspn(start, "\r\n");
    char *quote = alloc_checked(strndup(start, length < LINE_BYTES ? length : LINE_BYTES));
    for (char *tab = quote; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return quote;
}

bool source_text_is_newer(const struct source_text *source, const char *module_path)
{
    struct stat built;
    return stat(module_path, &built) == 0 && source->modified_s > built.st_mtime;
}

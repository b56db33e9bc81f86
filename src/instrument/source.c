#include "instrument/source.h"

#include <string.h>
#include <strings.h>

bool source_name(struct source *source, const char *path)
{
    static const char *const fixed[] = {".f", ".for", ".ftn", ".f77", ".fpp"};
    static const char *const free_form[] = {".f90", ".f95", ".f03", ".f08", ".f18", ".cuf"};
    const char *suffix = strrchr(path, '.');
    *source = (struct source){.path = path, .fixed_columns = STANDARD_FIXED_COLUMNS};
    if (!suffix)
        return false;
    source->is_preprocessed = strpbrk(suffix, "Fp") != NULL;
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        source->is_fixed |= strcasecmp(suffix, fixed[i]) == 0;
    for (size_t i = 0; i < COUNT_OF(free_form); i++)
        if (strcasecmp(suffix, free_form[i]) == 0)
            return true;
    return source->is_fixed;
}

size_t source_start(const struct source *source)
{
    return strncmp(source->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

struct source_line source_line_at(const struct source *source, size_t start)
{
    const char *newline = memchr(source->bytes + start, '\n', source->size - start);
    size_t end = newline ? (size_t)(newline - source->bytes) : source->size;
    struct source_line line = {start, end, end + (newline != NULL)};
    while (line.end > start && source->bytes[line.end - 1] == '\r')
        line.end--;
    return line;
}

size_t source_skip_blanks(const struct source *source, size_t at, size_t end)
{
    while (at < end && source->bytes[at] && strchr(" \t\f", source->bytes[at]))
        at++;
    return at;
}

void source_append(byte_array *out, const char *bytes, size_t count)
{
    size_t at = out->count;
    ARRAY_EXTEND(out, at + count + 1);
    memcpy(out->items + at, bytes, count);
    out->items[--out->count] = '\0';
}

void source_append_text(byte_array *out, const char *text)
{
    source_append(out, text, strlen(text));
}

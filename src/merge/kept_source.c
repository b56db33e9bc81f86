#include "merge/kept_source.h"

#include <string.h>

#include "base/alloc.h"
#include "base/progress.h"
#include "base/source_text.h"
#include "profile/schema.h"

enum { LINES_AROUND = 5, FUNCTION_LINES = 300, TEXT_BYTES = 2 << 20, FILE_LIMIT = 2000 };

typedef ARRAY(char) packed_lines;

uint32_t kept_source_want(struct kept_source *kept, const char *module_path, const char *path,
                          uint32_t first, uint32_t last)
{
    uint32_t number = text_number(&kept->paths, path);
    ARRAY_EXTEND(&kept->files, (size_t)number + 1);
    struct wanted_file *file = &kept->files.items[number];
    file->module_path = file->module_path ? file->module_path : module_path;
    ARRAY_PUSH(&file->lines, (struct line_range){first, last});
    return number;
}

void kept_source_want_frame(struct kept_source *kept, const char *module_path,
                            const struct source_frame *frame, uint64_t weight_ns)
{
    if (!frame->file || !frame->line)
        return;
    uint32_t first = frame->line > LINES_AROUND ? frame->line - LINES_AROUND : 1;
    if (weight_ns && frame->function_file && strcmp(frame->function_file, frame->file) == 0 &&
        frame->function_line < first && first - frame->function_line <= FUNCTION_LINES)
        first = frame->function_line;
    uint32_t number =
        kept_source_want(kept, module_path, frame->file, first, frame->line + LINES_AROUND);
    kept->files.items[number].weight_ns += weight_ns;
}

static int by_first_line(const void *first, const void *second)
{
    const struct line_range *a = first, *b = second;
    return COMPARE(a->first, b->first);
}

static void pack_lines(packed_lines *packed, const struct source_text *source, line_ranges *wanted,
                       size_t room)
{
    ARRAY_SORT(wanted, by_first_line);
    uint64_t number = 1;
    ARRAY_EACH (range, wanted) {
        number = number > range->first ? number : range->first;
        for (char *text; number <= range->last && (text = source_text_line(source, number));) {
            char *entry = alloc_format("%zu %s\n", (size_t)number++, text);
            size_t used = packed->count, length = strlen(entry);
            if (used + length <= room) {
                ARRAY_EXTEND(packed, used + length);
                memcpy(packed->items + used, entry, length);
            }
            free(entry);
            free(text);
        }
    }
}

/* Returns the bytes of text that it kept. */
static size_t write_file(struct kept_source *kept, struct database *database, uint32_t number,
                         size_t room)
{
    struct wanted_file *file = &kept->files.items[number];
    const char *path = kept->paths.texts.items[number];
    struct source_text source = {0};
    packed_lines packed = {0};
    enum source_state state = room ? SOURCE_MISSING : SOURCE_OVER_BOUND;
    /* A relative path would find some other file in whichever folder the merge runs. */
    if (room && path[0] == '/' && source_text_read(&source, path)) {
        state = source_text_is_newer(&source, file->module_path) ? SOURCE_CHANGED : SOURCE_KEPT;
        pack_lines(&packed, &source, &file->lines, room);
    }
    DATABASE_INSERT(database, "sources", NUMBER(number), TEXT(path), NUMBER(state),
                    PACKED(&packed));
    source_text_free(&source);
    free(packed.items);
    return packed.count;
}

static int heaviest_first(const void *first, const void *second, void *files)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const struct wanted_file *file = files;
    int order = COMPARE(file[b].weight_ns, file[a].weight_ns);
    return order ? order : COMPARE(a, b);
}

void kept_source_write(struct kept_source *kept, struct database *database)
{
    size_t count = kept->files.count, room = TEXT_BYTES;
    uint32_t *order = alloc_zeroed(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, heaviest_first, kept->files.items);
    for (size_t i = 0; i < count; i++) {
        progress_show("keeping source", i, count);
        room -= write_file(kept, database, order[i], i < FILE_LIMIT ? room : 0);
    }
    free(order);
    ARRAY_EACH (file, &kept->files)
        free(file->lines.items);
    free(kept->files.items);
    text_numbering_free(&kept->paths);
}

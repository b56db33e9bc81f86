#include "store/trace_reader.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zstd.h>

#include "base/alloc.h"
#include "base/file.h"

/* That of the largest ring. */
enum { MOST_BLOCK_BYTES = 128 << 20 };

static void index_file(struct trace_index *index, char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    struct trace_place place = {.file = index->paths.count};
    ARRAY_PUSH(&index->paths, path);
    while (file && fread(&place.block, sizeof place.block, 1, file) == 1) {
        place.offset = (uint64_t)ftello(file);
        if (place.block.magic != TRACE_BLOCK_MAGIC || place.block.entry_bytes > MOST_BLOCK_BYTES ||
            place.offset + place.block.stored_bytes > (uint64_t)status.st_size ||
            fseeko(file, place.block.stored_bytes, SEEK_CUR) != 0)
            break;
        ARRAY_PUSH(&index->places, place);
    }
    if (file)
        fclose(file);
}

static void index_folder(struct trace_index *index, const char *folder)
{
    DIR *entries = opendir(folder);
    for (struct dirent *entry; entries && (entry = readdir(entries));)
        if (file_has_suffix(entry->d_name, TRACE_SUFFIX))
            index_file(index, alloc_format("%s/%s", folder, entry->d_name));
    if (entries)
        closedir(entries);
}

static int by_image(const void *first, const void *second)
{
    const struct trace_place *a = first, *b = second;
    return a->block.image != b->block.image ? COMPARE(a->block.image, b->block.image)
           : a->file != b->file             ? COMPARE(a->file, b->file)
                                            : COMPARE(a->offset, b->offset);
}

struct trace_index trace_index_read(const char *folder)
{
    struct trace_index index = {0};
    index_folder(&index, folder);
    /* A script's later launches have folders within the run's, and share its trace files. */
    if (!index.paths.count) {
        char *above = alloc_format("%s/..", folder);
        index_folder(&index, above);
        free(above);
    }
    ARRAY_SORT(&index.places, by_image);
    return index;
}

void trace_index_free(struct trace_index *index)
{
    ARRAY_EACH (path, &index->paths)
        free(*path);
    free(index->paths.items);
    free(index->places.items);
}

static bool read_number(const uint8_t **next, const uint8_t *end, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; *next < end && shift < 64; shift += 7) {
        uint8_t byte = *(*next)++;
        *number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

static bool visit_entries(const struct trace_block *block, const uint8_t *next,
                          trace_visitor *visit, void *context)
{
    struct trace_entry entry = {.slot = block->slot};
    for (const uint8_t *end = next + block->entry_bytes; next < end;) {
        if (*next >= ENTRY_TYPE_COUNT)
            return false;
        entry.type = *next++;
        for (unsigned i = 0; i < entry_number_count(entry.type); i++)
            if (!read_number(&next, end, &entry.numbers[i]))
                return false;
        visit(context, &entry);
    }
    return true;
}

static bool visit_block(FILE *file, const struct trace_place *place, trace_visitor *visit,
                        void *context)
{
    const struct trace_block *block = &place->block;
    uint8_t *stored = alloc_zeroed((size_t)block->stored_bytes + block->entry_bytes, 1);
    uint8_t *entries = stored + block->stored_bytes;
    bool whole = fseeko(file, (off_t)place->offset, SEEK_SET) == 0 &&
                 fread(stored, block->stored_bytes, 1, file) == 1 &&
                 trace_block_checksum(block, stored) == block->checksum &&
                 ZSTD_decompress(entries, block->entry_bytes, stored, block->stored_bytes) ==
                     block->entry_bytes &&
                 visit_entries(block, entries, visit, context);
    free(stored);
    return whole;
}

static size_t first_place(const struct trace_index *index, uint64_t image)
{
    size_t low = 0;
    for (size_t high = index->places.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->places.items[middle].block.image < image)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool trace_visit(const struct trace_index *index, const struct process_info *info,
                 trace_visitor *visit, void *context)
{
    uint64_t image = trace_image_key(info->pid, info->started_epoch_ns);
    uint64_t left = info->trace.block_count;
    FILE *file = NULL;
    for (size_t at = first_place(index, image); left && at < index->places.count; at++, left--) {
        const struct trace_place *place = &index->places.items[at];
        if (place->block.image != image ||
            (!file && !(file = fopen(index->paths.items[place->file], "re"))) ||
            !visit_block(file, place, visit, context))
            break;
    }
    if (file)
        fclose(file);
    return !left;
}

/* A thread's region names, found by their bytes. */
#include <string.h>

#include "format/hash.h"
#include "runtime/core/process.h"
#include "runtime/regions/regions.h"

enum { FIRST_ENTRY_COUNT = 128, LENGTH_LIMIT = 1024 };

static struct known_name *find_entry(const struct regions *regions, const struct known_name *wanted)
{
    for (size_t at = wanted->hash;; at++) {
        struct known_name *name = &regions->names[at & regions->name_mask];
        if (!name->text || (name->hash == wanted->hash && name->length == wanted->length &&
                            memcmp(name->text, wanted->text, wanted->length) == 0))
            return name;
    }
}

static bool resize_table(struct regions *regions, size_t count, enum arena_need need)
{
    struct known_name *names = arena_private_alloc(&process.arena, count * sizeof *names, need);
    if (!names)
        return false;
    struct known_name *old = regions->names;
    size_t old_count = old ? regions->name_mask + 1 : 0;
    regions->names = names;
    regions->name_mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].text)
            *find_entry(regions, &old[i]) = old[i];
    arena_private_free(&process.arena, old, old_count * sizeof *old);
    return true;
}

/* Replaces the name's text with our copy. */
static bool store(struct regions *regions, struct known_name *name, enum arena_need need)
{
    struct region_name item = {0};
    name->text =
        stream_append_text(&regions->text_stream, name->text, name->length, need, &item.text);
    const void *stored = name->text ? stream_append(&regions->name_stream, &item, 1, need) : NULL;
    if (!stored)
        return false;
    name->index = regions->name_stream.count - 1;
    name->offset = region_offset_of(regions, stored);
    return true;
}

bool region_names_open(struct regions *regions, uint32_t slot)
{
    static const char dropped[] = "(dropped)";
    regions->text_stream = stream_open(&process.arena, STREAM_TEXT, slot, 1);
    regions->name_stream =
        stream_open(&process.arena, STREAM_REGION_NAMES, slot, sizeof(struct region_name));
    struct known_name root = {.text = ""};
    regions->dropped_name = (struct known_name){.text = dropped, .length = sizeof dropped - 1};
    return store(regions, &root, NEED_ESSENTIAL) &&
           store(regions, &regions->dropped_name, NEED_ESSENTIAL) &&
           resize_table(regions, FIRST_ENTRY_COUNT, NEED_ESSENTIAL);
}

/* Fortran pads names with blanks, often to a great length. */
static struct known_name trimmed(const char *text, size_t length)
{
    while (length >= 8 && __builtin_memcmp(text + length - 8, "        ", 8) == 0)
        length -= 8;
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\0'))
        length--;
    for (; length && *text == ' '; length--)
        text++;
    if (length == 0) {
        text = "(unnamed)";
        length = strlen(text);
    }
    if (length > LENGTH_LIMIT)
        length = LENGTH_LIMIT;
    return (struct known_name){
        .text = text, .length = (uint32_t)length, .hash = (uint32_t)hash_bytes(0, text, length)};
}

struct known_name *region_names_find(struct regions *regions, const char *text, uint32_t length)
{
    struct known_name wanted = trimmed(text, !text                      ? 0
                                             : length == LENGTH_UNKNOWN ? strlen(text)
                                                                        : length);
    struct known_name *name = find_entry(regions, &wanted);
    if (name->text)
        return name;
    size_t count = regions->name_mask + 1;
    if ((2 * (size_t)regions->name_stream.count > count &&
         !resize_table(regions, 2 * count, NEED_NAMES)) ||
        !store(regions, &wanted, NEED_NAMES))
        return &regions->dropped_name;
    name = find_entry(regions, &wanted);
    *name = wanted;
    return name;
}

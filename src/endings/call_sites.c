#include "endings/call_sites.h"

#include <stdio.h>
#include <string.h>

#include "format/frame.h"

/* Code that the compiler merged is described as only one of its sources, which the line tells. */
static const char *routine_at(const struct image *image, struct symbol_shelf *shelf, uint64_t frame,
                              uint64_t line)
{
    const struct module_item *module =
        image_item(&image->process, STREAM_MODULES, frame_module(frame));
    const char *path = module ? image_text(&image->process, module->path) : NULL;
    if (!path || module->identity.build_id_bytes > sizeof module->identity.build_id)
        return NULL;
    const struct source_frame *frames;
    symbols_lookup(shelf_get(shelf, path, &module->identity), frame_address(frame), &frames);
    return frames[0].file && frames[0].named && frames[0].line == line ? frames[0].function : NULL;
}

/* After a NUL of its own, in case the stream was cut inside a text. */
static uint32_t add_text(struct image_stream *texts, const char *text)
{
    size_t start = texts->count + 1, bytes = strlen(text) + 1;
    texts->items = array_extend(texts->items, &texts->count, &texts->capacity, start + bytes, 1);
    memcpy((char *)texts->items + start, text, bytes);
    return (uint32_t)start;
}

void call_sites_name(struct image *image, struct symbol_shelf *shelf)
{
    ARRAY_EACH (slot, &image->slots) {
        struct region_name *names = slot->streams[STREAM_REGION_NAMES].items;
        for (size_t i = 0; image->info.flags & PROCESS_HAS_CALL_SITES &&
                           i < slot->streams[STREAM_REGION_NAMES].count;
             i++) {
            const char *text = image_region_name(slot, i);
            if (text[0] != CALL_SITE_MARK[0] || strlen(text) < CALL_SITE_PREFIX_BYTES)
                continue;
            char digits[CALL_SITE_PREFIX_BYTES];
            snprintf(digits, sizeof digits, "%s", text + 1);
            const char *colon = strrchr(text, ':');
            const char *routine = routine_at(image, shelf, strtoull(digits, NULL, 16),
                                             colon ? strtoull(colon + 1, NULL, 10) : 0);
            names[i].text = routine ? add_text(&slot->streams[STREAM_TEXT], routine)
                                    : names[i].text + CALL_SITE_PREFIX_BYTES;
            image->info.flags |= routine ? 0 : PROCESS_SITES_UNNAMED;
        }
    }
}

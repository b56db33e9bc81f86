#include "body.h"

#include <string.h>

void body_add(byte_array *body, enum stream_kind kind, uint32_t owner, const void *items,
              size_t count, size_t item_bytes)
{
    if (!count)
        return;
    size_t at = body->count, bytes = count * item_bytes;
    struct chunk chunk = {.bytes = (uint32_t)(sizeof chunk + (bytes + 7) / 8 * 8),
                          .kind = kind,
                          .owner = owner,
                          .item_bytes = (uint32_t)item_bytes,
                          .count = (uint32_t)count};
    ARRAY_EXTEND(body, at + chunk.bytes);
    memcpy(body->items + at, &chunk, sizeof chunk);
    memcpy(body->items + at + sizeof chunk, items, bytes);
}

uint32_t texts_add(byte_array *texts, const char *text)
{
    size_t at = texts->count, bytes = strlen(text) + 1;
    ARRAY_EXTEND(texts, at + bytes);
    memcpy(texts->items + at, text, bytes);
    return (uint32_t)at;
}

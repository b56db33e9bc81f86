#include "arena/stream.h"

#include <string.h>

enum { SMALLEST_CHUNK_BYTES = 256, LARGEST_CHUNK_BYTES = 32768 };

struct stream stream_open(const struct arena *arena, enum stream_kind kind, uint32_t owner,
                          size_t item_bytes)
{
    return (struct stream){
        .arena = arena, .kind = kind, .owner = owner, .item_bytes = (uint32_t)item_bytes};
}

/* A chunk is claimed by writing its size, so the list stays whole if a writer dies at any point. */
static struct chunk *claim_chunk(const struct arena *arena, size_t bytes, enum arena_need need)
{
    struct arena_header *header = arena->header;
    if (!arena_take_room(arena, bytes, need))
        return NULL;
    size_t offset = __atomic_load_n(&header->free_hint, __ATOMIC_RELAXED);
    while (offset >= ARENA_FIRST_CHUNK && offset % CHUNK_ALIGNMENT == 0 && offset < arena->bytes &&
           bytes <= arena->bytes - offset) {
        struct chunk *chunk = (struct chunk *)((char *)header + offset);
        uint32_t taken = 0;
        if (__atomic_compare_exchange_n(&chunk->bytes, &taken, (uint32_t)bytes, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            __atomic_store_n(&header->free_hint, offset + bytes, __ATOMIC_RELAXED);
            return chunk;
        }
        offset += taken;
    }
    return NULL;
}

static bool add_chunk(struct stream *stream, size_t count, enum arena_need need)
{
    size_t bytes = (size_t)stream->count * stream->item_bytes;
    if (bytes < SMALLEST_CHUNK_BYTES)
        bytes = SMALLEST_CHUNK_BYTES;
    if (bytes > LARGEST_CHUNK_BYTES)
        bytes = LARGEST_CHUNK_BYTES;
    if (bytes < sizeof(struct chunk) + count * stream->item_bytes)
        bytes = sizeof(struct chunk) + count * stream->item_bytes;
    bytes = (bytes + CHUNK_ALIGNMENT - 1) / CHUNK_ALIGNMENT * CHUNK_ALIGNMENT;

    struct chunk *chunk = claim_chunk(stream->arena, bytes, need);
    if (!chunk)
        return false;
    chunk->owner = stream->owner;
    chunk->item_bytes = stream->item_bytes;
    chunk->first_index = stream->count;
    __atomic_store_n(&chunk->kind, stream->kind, __ATOMIC_RELEASE);
    stream->chunk = chunk;
    stream->chunk_first = stream->count;
    stream->chunk_end = stream->count + (uint32_t)((bytes - sizeof *chunk) / stream->item_bytes);
    return true;
}

void *stream_reserve(struct stream *stream, size_t count, enum arena_need need)
{
    if (count > stream->chunk_end - stream->count && !add_chunk(stream, count, need))
        return NULL;
    return (char *)(stream->chunk + 1) +
           (size_t)(stream->count - stream->chunk_first) * stream->item_bytes;
}

static void publish(struct stream *stream, size_t count)
{
    stream->count += (uint32_t)count;
    __atomic_store_n(&stream->chunk->count, stream->count - stream->chunk_first, __ATOMIC_RELEASE);
}

void *stream_append(struct stream *stream, const void *items, size_t count, enum arena_need need)
{
    char *place = count ? stream_reserve(stream, count, need) : NULL;
    if (place) {
        memcpy(place, items, count * stream->item_bytes);
        publish(stream, count);
    }
    return place;
}

const char *stream_append_text(struct stream *stream, const char *text, size_t length,
                               enum arena_need need, uint32_t *index)
{
    char *place = stream_reserve(stream, length + 1, need);
    if (place) {
        memcpy(place, text, length);
        *index = stream->count;
        publish(stream, length + 1);
    }
    return place;
}

/* Appending to one of an arena's streams. It is safe in a signal handler; each stream has one
 * writer at a time. Items never move. */
#ifndef HOOKLINE_ARENA_STREAM_H
#define HOOKLINE_ARENA_STREAM_H

#include "arena/arena.h"

#define NO_INDEX UINT32_MAX

/* The writer's state is private, so that damage to the arena cannot misdirect a write. */
struct stream {
    const struct arena *arena;
    struct chunk *chunk;
    uint32_t kind, owner, item_bytes;
    uint32_t count;
    uint32_t chunk_first, chunk_end; /* the indexes that the current chunk holds */
};

struct stream stream_open(const struct arena *arena, enum stream_kind kind, uint32_t owner,
                          size_t item_bytes);

/* Copies `count` items into one chunk, and only then lets readers see them. They end at index
 * stream->count. Returns where they are, or NULL if there is no room. */
void *stream_append(struct stream *stream, const void *items, size_t count, enum arena_need need);

/* Zeroed room for `count` items, which readers of the stream do not see; or NULL. */
void *stream_reserve(struct stream *stream, size_t count, enum arena_need need);

/* Appends `length` bytes and a NUL. Sets `index` and returns the copy, or NULL. */
const char *stream_append_text(struct stream *stream, const char *text, size_t length,
                               enum arena_need need, uint32_t *index);

#endif

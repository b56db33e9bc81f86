/* Reads DWARF's number formats from a range of memory. A failure is sticky and yields zeros. */
#ifndef HOOKLINE_UNWIND_STREAM_H
#define HOOKLINE_UNWIND_STREAM_H

#include "unwind/memory.h"

/* A stream keeps a view of memory: call stream_seek after reading anything by other means. */
struct stream {
    struct memory *memory;
    uint64_t at, end;
    const uint8_t *view;
    uint64_t view_bytes;
    bool failed;
};

static inline struct stream stream_open(struct memory *memory, struct range range)
{
    return (struct stream){.memory = memory, .at = range.low, .end = range.high};
}

static inline bool stream_has_more(const struct stream *stream)
{
    return !stream->failed && stream->at < stream->end;
}

static inline void stream_seek(struct stream *stream, uint64_t address)
{
    stream->at = address;
    stream->view_bytes = 0;
}

uint8_t stream_refill(struct stream *stream);

static inline uint8_t stream_byte(struct stream *stream)
{
    if (stream->view_bytes == 0)
        return stream_refill(stream);
    stream->at++;
    stream->view_bytes--;
    return *stream->view++;
}

/* Little-endian numbers of 1 to 8 bytes. */
uint64_t stream_unsigned(struct stream *stream, unsigned bytes);
int64_t stream_signed(struct stream *stream, unsigned bytes);

uint64_t stream_uleb(struct stream *stream);
int64_t stream_sleb(struct stream *stream);

/* Skips a block that starts with its length, and returns where its contents are. */
struct range stream_block(struct stream *stream);

/* A pointer in one of the DW_EH_PE encodings. An indirect one is not followed. */
uint64_t stream_pointer(struct stream *stream, uint8_t encoding);

#endif

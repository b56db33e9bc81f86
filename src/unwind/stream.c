#include "unwind/stream.h"

#include "unwind/dwarf.h"

uint8_t stream_refill(struct stream *stream)
{
    uint64_t bytes = 0;
    const uint8_t *view = NULL;
    if (stream_has_more(stream))
        view = memory_view(stream->memory, stream->at, &bytes);
    if (view == NULL) {
        stream->failed = true;
        return 0;
    }
    if (bytes > stream->end - stream->at)
        bytes = stream->end - stream->at;
    stream->at++;
    stream->view = view + 1;
    stream->view_bytes = bytes - 1;
    return view[0];
}

uint64_t stream_unsigned(struct stream *stream, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value |= (uint64_t)stream_byte(stream) << 8 * i;
    return value;
}

static int64_t extend_sign(uint64_t value, unsigned bits)
{
    if (bits > 0 && bits < 64 && (value >> (bits - 1) & 1))
        value |= UINT64_MAX << bits;
    return (int64_t)value;
}

int64_t stream_signed(struct stream *stream, unsigned bytes)
{
    return extend_sign(stream_unsigned(stream, bytes), 8 * bytes);
}

static uint64_t read_leb(struct stream *stream, unsigned *bits)
{
    uint64_t value = 0;
    for (*bits = 0; *bits < 64;) {
        uint8_t byte = stream_byte(stream);
        value |= (uint64_t)(byte & 0x7f) << *bits;
        *bits += 7;
        if (byte < 0x80)
            return value;
    }
    stream->failed = true;
    return 0;
}

uint64_t stream_uleb(struct stream *stream)
{
    unsigned bits;
    return read_leb(stream, &bits);
}

int64_t stream_sleb(struct stream *stream)
{
    unsigned bits;
    uint64_t value = read_leb(stream, &bits);
    return extend_sign(value, bits);
}

struct range stream_block(struct stream *stream)
{
    uint64_t bytes = stream_uleb(stream);
    if (stream->failed || bytes > stream->end - stream->at) {
        stream->failed = true;
        return (struct range){0, 0};
    }
    struct range block = {stream->at, stream->at + bytes};
    stream_seek(stream, block.high);
    return block;
}

uint64_t stream_pointer(struct stream *stream, uint8_t encoding)
{
    uint8_t relation = encoding & POINTER_RELATION_MASK;
    uint64_t base = relation == POINTER_PC_RELATIVE ? stream->at : 0;
    if (relation != 0 && relation != POINTER_PC_RELATIVE)
        stream->failed = true;
    switch (encoding & POINTER_FORMAT_MASK) {
    case POINTER_NATIVE:
    case POINTER_U64:
    case POINTER_S64:
        return base + stream_unsigned(stream, 8);
    case POINTER_ULEB:
        return base + stream_uleb(stream);
    case POINTER_U16:
        return base + stream_unsigned(stream, 2);
    case POINTER_U32:
        return base + stream_unsigned(stream, 4);
    case POINTER_SLEB:
        return base + (uint64_t)stream_sleb(stream);
    case POINTER_S16:
        return base + (uint64_t)stream_signed(stream, 2);
    case POINTER_S32:
        return base + (uint64_t)stream_signed(stream, 4);
    default:
        stream->failed = true;
        return 0;
    }
}

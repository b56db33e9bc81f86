/* The one hash of both sides. Records store it as their checksum, so it must never change. */
#ifndef HOOKLINE_FORMAT_HASH_H
#define HOOKLINE_FORMAT_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}

/* hash_word's first argument must be a hash already: (1, 2) and (2, 1) would come out equal. */
static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_word(hash_word(0, first), second);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes)
{
    const unsigned char *next = data;
    hash = hash_word(hash, bytes + 1);
    for (; bytes >= 8; bytes -= 8, next += 8) {
        uint64_t word;
        __builtin_memcpy(&word, next, 8);
        hash = hash_word(hash, word);
    }
    uint64_t tail = 0;
    while (bytes > 0)
        tail = tail << 8 | next[--bytes];
    return hash_word(hash, tail);
}

#endif

/* A record file: a header, then for each program image an entry, its process_info and its body.
 * The body is the image's chunks, each cut to its items and padded to eight bytes. */
#ifndef HOOKLINE_FORMAT_RECORD_H
#define HOOKLINE_FORMAT_RECORD_H

#include <stdint.h>
#include <string.h>

#include "format/hash.h"
#include "format/process.h"

#define RECORD_MAGIC "HOOKLINE"
#define RECORD_VERSION 1
#define RECORD_SUFFIX ".rec"
#define NODE_NAME_BYTES 128

enum record_flag {
    RECORD_FINAL = 1 << 0, /* its writer had no running process left */
};

struct record_header {
    char magic[8];
    uint32_t version;
    uint32_t flags;
    uint64_t written_epoch_ns;
    uint64_t entry_count;
    uint64_t unlisted_count; /* brief processes that were not kept */
    uint64_t unlisted_cpu_ns;
    char node[NODE_NAME_BYTES];
    uint64_t checksum; /* of all before it */
};

enum record_codec { CODEC_NONE = 0, CODEC_ZSTD = 1 };

struct record_entry {
    uint32_t info_bytes;
    uint32_t codec;
    uint64_t body_bytes;
    uint64_t stored_bytes;
    uint64_t stored_checksum;
    uint64_t checksum; /* of all before it, and of the process_info that follows */
};

static inline uint64_t record_header_checksum(const struct record_header *header)
{
    return hash_bytes(0, header, offsetof(struct record_header, checksum));
}

static inline uint64_t record_entry_checksum(const struct record_entry *entry, const void *info)
{
    return hash_bytes(hash_bytes(0, entry, offsetof(struct record_entry, checksum)), info,
                      entry->info_bytes);
}

/* Completes a header whose other fields are set. */
static inline void record_header_seal(struct record_header *header)
{
    memcpy(header->magic, RECORD_MAGIC, sizeof header->magic);
    header->version = RECORD_VERSION;
    header->checksum = record_header_checksum(header);
}

static inline struct record_entry record_entry_make(const struct process_info *info,
                                                    enum record_codec codec, uint64_t body_bytes,
                                                    const void *stored, uint64_t stored_bytes)
{
    struct record_entry entry = {.info_bytes = sizeof *info,
                                 .codec = codec,
                                 .body_bytes = body_bytes,
                                 .stored_bytes = stored_bytes,
                                 .stored_checksum = hash_bytes(0, stored, stored_bytes)};
    entry.checksum = record_entry_checksum(&entry, info);
    return entry;
}

#endif

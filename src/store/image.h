/* The streams of one program image, unpacked from a record's body. Nothing in them is trusted: an
 * index may point anywhere, if only because the process was still writing. */
#ifndef HOOKLINE_STORE_IMAGE_H
#define HOOKLINE_STORE_IMAGE_H

#include "base/array.h"
#include "format/arena.h"

struct image_stream {
    void *items;
    size_t count, capacity;
    unsigned level; /* of a timeline, whose spans are all whole and in order */
};

struct image_owner {
    struct image_stream streams[STREAM_KIND_COUNT];
};

struct image {
    struct process_info info;
    struct image_owner process, keeper;
    ARRAY(struct image_owner) slots;
};

/* Takes the chunks up to the first that is malformed. */
void image_unpack(struct image *image, const struct process_info *info, const void *body,
                  size_t body_bytes);
void image_free(struct image *image);

/* Both return NULL for an index outside the stream. */
const void *image_item(const struct image_owner *owner, enum stream_kind kind, size_t index);
const char *image_text(const struct image_owner *owner, size_t index);

/* A span of the image's ticks. One that ran backwards is 0. */
uint64_t image_ns(const struct image *image, uint64_t ticks);

/* Up to the moment at which the process was last seen. */
uint64_t image_ticks_since(const struct image *image, uint64_t ticks);

/* The same without the pauses, whose sum was `paused_then` at that time. */
uint64_t image_measured_since(const struct image *image, uint64_t ticks, uint64_t paused_then);
uint64_t image_paused_ns(const struct image *image);

/* On the clock of timelines. */
uint64_t image_epoch_ns(const struct image *image, uint64_t ticks);

struct mpi_name {
    char text[sizeof(((struct mpi_site *)0)->name) + 1];
};

struct mpi_name image_mpi_name(const struct image_owner *slot, size_t site_index);

const char *image_region_name(const struct image_owner *slot, size_t name_index);

/* A region that is still open counts up to that moment. The slot must have its thread and the item.
 */
uint64_t image_region_total_ns(const struct image *image, const struct image_owner *slot,
                               size_t name_index);
uint64_t image_region_self_ns(const struct image *image, const struct image_owner *slot,
                              size_t node_index);

/* The arguments, quoted as for a shell. The caller frees it. */
char *image_command(const struct image *image);

#endif

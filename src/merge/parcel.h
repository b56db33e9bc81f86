/* A message between two processes of one build. One function describes a thing for both ways: it
 * packs into a parcel that is being written, and unpacks from one that has arrived. */
#ifndef HOOKLINE_MERGE_PARCEL_H
#define HOOKLINE_MERGE_PARCEL_H

#include <stdbool.h>

#include "base/array.h"

/* A zeroed one is ready to be written. */
struct parcel {
    ARRAY(char) bytes;
    bool has_arrived;
    size_t taken;
};

/* Beyond the end of what has arrived there are zeros. */
void parcel_pass(struct parcel *parcel, void *data, size_t bytes);

#define PARCEL_VALUE(parcel, value) parcel_pass(parcel, &(value), sizeof(value))

/* The items as they are, so arrays within them must be passed next. Unpacking overwrites the array
 * and the text with new ones, which the caller frees. */
#define PARCEL_ARRAY(parcel, array)                                                                \
    ((array)->items = parcel_items(parcel, (array)->items, &(array)->count, &(array)->capacity,    \
                                   ARRAY_ITEM_BYTES(array)))
void parcel_text(struct parcel *parcel, char **text);

/* Bytes that stay in the parcel. Peeking returns NULL if there are fewer. */
void parcel_put(struct parcel *parcel, const void *data, size_t bytes);
const void *parcel_peek(struct parcel *parcel, size_t bytes);

void *parcel_items(struct parcel *parcel, void *items, size_t *count, size_t *capacity,
                   size_t item_bytes);

/* Makes it ready to be unpacked from its start. */
void parcel_rewind(struct parcel *parcel);
void parcel_free(struct parcel *parcel);

#endif

/* Puts together the body of a program image, a whole stream at a time. */
#ifndef HOOKLINE_BENCH_BODY_H
#define HOOKLINE_BENCH_BODY_H

#include "base/array.h"
#include "format/arena.h"

typedef ARRAY(char) byte_array;

void body_add(byte_array *body, enum stream_kind kind, uint32_t owner, const void *items,
              size_t count, size_t item_bytes);

#define BODY_ADD_ITEM(body, kind, owner, item) body_add(body, kind, owner, item, 1, sizeof *(item))

/* Frees the array. */
#define BODY_TAKE(body, kind, owner, array)                                                        \
    (body_add(body, kind, owner, (array)->items, (array)->count, ARRAY_ITEM_BYTES(array)),         \
     free((array)->items))

/* Appends a NUL-terminated text, and returns its index. */
uint32_t texts_add(byte_array *texts, const char *text);

#endif

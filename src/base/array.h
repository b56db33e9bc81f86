/* Growing arrays. A zeroed one is empty; free(array.items) releases it. */
#ifndef HOOKLINE_BASE_ARRAY_H
#define HOOKLINE_BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))
#define ARRAY_ITEM_BYTES(array) sizeof(__typeof__(*(array)->items))

/* Grows the array to at least `wanted` items, the new ones zeroed. Earlier pointers go stale. */
#define ARRAY_EXTEND(array, wanted)                                                                \
    ((array)->items = array_extend((array)->items, &(array)->count, &(array)->capacity, wanted,    \
                                   ARRAY_ITEM_BYTES(array)))

/* Adds a zeroed item and gives its address. */
#define ARRAY_ADD(array)                                                                           \
    (ARRAY_EXTEND(array, (array)->count + 1), &(array)->items[(array)->count - 1])

#define ARRAY_PUSH(array, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_item = __VA_ARGS__;                                     \
        *ARRAY_ADD(array) = pushed_item;                                                           \
    } while (0)

#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count ? qsort((array)->items, (array)->count, ARRAY_ITEM_BYTES(array), compare)      \
                    : (void)0)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *array_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_bytes)
    __attribute__((returns_nonnull));

#endif

#include "base/array.h"

#include <string.h>

#include "base/alloc.h"

void *array_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_bytes)
{
    if (!items || wanted > *capacity) {
        *capacity = wanted > 2 * *capacity ? wanted + 4 : 2 * *capacity + 4;
        items = alloc_checked(reallocarray(items, *capacity, item_bytes));
    }
    if (wanted > *count) {
        memset((char *)items + *count * item_bytes, 0, (wanted - *count) * item_bytes);
        *count = wanted;
    }
    return items;
}

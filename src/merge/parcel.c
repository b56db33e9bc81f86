#include "merge/parcel.h"

#include <string.h>

#include "base/alloc.h"

void parcel_put(struct parcel *parcel, const void *data, size_t bytes)
{
    if (!bytes)
        return;
    if (parcel->bytes.items && bytes <= parcel->bytes.capacity - parcel->bytes.count)
        parcel->bytes.count += bytes; /* without zeroing them first */
    else
        ARRAY_EXTEND(&parcel->bytes, parcel->bytes.count + bytes);
    memcpy(parcel->bytes.items + parcel->bytes.count - bytes, data, bytes);
}

const void *parcel_peek(struct parcel *parcel, size_t bytes)
{
    if (!parcel->bytes.items || bytes > parcel->bytes.count - parcel->taken)
        return NULL;
    parcel->taken += bytes;
    return parcel->bytes.items + parcel->taken - bytes;
}

void parcel_pass(struct parcel *parcel, void *data, size_t bytes)
{
    if (!parcel->has_arrived) {
        parcel_put(parcel, data, bytes);
        return;
    }
    const void *source = parcel_peek(parcel, bytes);
    if (source)
        memcpy(data, source, bytes);
    else
        memset(data, 0, bytes);
}

void *parcel_items(struct parcel *parcel, void *items, size_t *count, size_t *capacity,
                   size_t item_bytes)
{
    PARCEL_VALUE(parcel, *count);
    if (parcel->has_arrived) {
        *capacity = *count;
        items = *count ? alloc_checked(reallocarray(NULL, *count, item_bytes)) : NULL;
    }
    if (*count)
        parcel_pass(parcel, items, *count * item_bytes);
    return items;
}

void parcel_text(struct parcel *parcel, char **text)
{
    size_t bytes = !parcel->has_arrived && *text ? strlen(*text) + 1 : 0, capacity;
    *text = parcel_items(parcel, *text, &bytes, &capacity, 1);
}

void parcel_rewind(struct parcel *parcel)
{
    parcel->has_arrived = true;
    parcel->taken = 0;
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->bytes.items);
    *parcel = (struct parcel){0};
}

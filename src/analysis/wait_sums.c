#include "analysis/wait_sums.h"

#include "format/hash.h"

void wait_sums_add(struct wait_sums *sums, struct wait wait)
{
    size_t key_bytes = offsetof(struct wait, ns);
    uint32_t number =
        pair_number(&sums->keys, hash_bytes(0, &wait, key_bytes), hash_bytes(1, &wait, key_bytes));
    if (number == sums->waits.count)
        ARRAY_PUSH(&sums->waits, wait);
    else
        sums->waits.items[number].ns += wait.ns;
}

void wait_sums_free(struct wait_sums *sums)
{
    pair_numbering_free(&sums->keys);
    free(sums->waits.items);
    *sums = (struct wait_sums){0};
}

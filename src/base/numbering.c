#include "base/numbering.h"

#include <string.h>

#include "base/alloc.h"
#include "format/hash.h"

/* A slot holds a key's number plus one, or 0. */
static uint32_t *find_slot(const struct pair_numbering *numbering, struct number_pair key)
{
    for (size_t at = hash_pair(key.first, key.second);; at++) {
        uint32_t *slot = &numbering->slots[at & (numbering->slot_count - 1)];
        if (!*slot || memcmp(&numbering->keys.items[*slot - 1], &key, sizeof key) == 0)
            return slot;
    }
}

static void grow(struct pair_numbering *numbering)
{
    free(numbering->slots);
    numbering->slot_count = numbering->slot_count ? 2 * numbering->slot_count : 64;
    numbering->slots = alloc_zeroed(numbering->slot_count, sizeof *numbering->slots);
    for (uint32_t number = 0; number < numbering->keys.count; number++)
        *find_slot(numbering, numbering->keys.items[number]) = number + 1;
}

uint32_t pair_number(struct pair_numbering *numbering, uint64_t first, uint64_t second)
{
    if (2 * numbering->keys.count >= numbering->slot_count)
        grow(numbering);
    struct number_pair key = {first, second};
    uint32_t *slot = find_slot(numbering, key);
    if (!*slot) {
        ARRAY_PUSH(&numbering->keys, key);
        *slot = (uint32_t)numbering->keys.count;
    }
    return *slot - 1;
}

void pair_numbering_free(struct pair_numbering *numbering)
{
    free(numbering->keys.items);
    free(numbering->slots);
    *numbering = (struct pair_numbering){0};
}

uint32_t text_number(struct text_numbering *numbering, const char *text)
{
    uint64_t hash = hash_bytes(0, text, strlen(text));
    for (uint64_t collisions = 0;; collisions++) {
        uint32_t number = pair_number(&numbering->hashes, hash, collisions);
        if (number >= numbering->texts.count) {
            ARRAY_PUSH(&numbering->texts, alloc_text(text));
            return number;
        }
        if (strcmp(numbering->texts.items[number], text) == 0)
            return number;
    }
}

void text_numbering_free(struct text_numbering *numbering)
{
    ARRAY_EACH (text, &numbering->texts)
        free(*text);
    free(numbering->texts.items);
    pair_numbering_free(&numbering->hashes);
    *numbering = (struct text_numbering){0};
}

/* Numbers distinct keys 0, 1, 2... in the order they are first seen. A zeroed one is empty. */
#ifndef HOOKLINE_BASE_NUMBERING_H
#define HOOKLINE_BASE_NUMBERING_H

#include <stdint.h>

#include "base/array.h"

struct number_pair {
    uint64_t first, second;
};

struct pair_numbering {
    ARRAY(struct number_pair) keys; /* by number */
    uint32_t *slots;
    size_t slot_count;
};

struct text_numbering {
    ARRAY(char *) texts; /* by number; owned, and never moved */
    struct pair_numbering hashes;
};

uint32_t pair_number(struct pair_numbering *numbering, uint64_t first, uint64_t second);
void pair_numbering_free(struct pair_numbering *numbering);

uint32_t text_number(struct text_numbering *numbering, const char *text);
void text_numbering_free(struct text_numbering *numbering);

#endif

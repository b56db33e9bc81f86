/* Stands in for libFuzzer in the tests, with any compiler: `mutate ROUNDS FILE` gives a target the
 * file, and then the same damaged copies of it each time. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 20, MOST_CHANGES = 4, LONGEST_PIECE = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t below(size_t limit)
{
    static unsigned short state[3] = {1, 2, 3};
    return (size_t)nrand48(state) % limit;
}

/* Returns the new size, which is never 0. */
static size_t change(uint8_t *bytes, size_t size)
{
    size_t from = below(size), to = below(size), left = size - (from > to ? from : to);
    size_t length = below(left < LONGEST_PIECE ? left : LONGEST_PIECE);
    switch (below(8)) {
    case 0:
        return to + 1;
    case 1:
        memmove(bytes + to, bytes + to + length, size - to - length);
        return size - length;
    case 2:
        memmove(bytes + to, bytes + from, length);
        return size;
    case 3:
    case 4:
        bytes[to] = (uint8_t)below(UINT8_MAX + 1);
        return size;
    default:
        bytes[to] = (uint8_t)('0' + below(10));
        return size;
    }
}

int main(int count, char **words)
{
    static uint8_t seed[MOST_BYTES], copy[MOST_BYTES];
    FILE *file = count == 3 ? fopen(words[2], "rb") : NULL;
    assert(file);
    size_t seed_size = fread(seed, 1, sizeof seed, file);
    fclose(file);
    assert(seed_size);
    LLVMFuzzerTestOneInput(seed, seed_size);
    for (long rounds = strtol(words[1], NULL, 10); rounds > 0; rounds--) {
        size_t size = seed_size;
        memcpy(copy, seed, size);
        for (size_t changes = 1 + below(MOST_CHANGES); changes; changes--)
            size = change(copy, size);
        LLVMFuzzerTestOneInput(copy, size);
    }
    return 0;
}

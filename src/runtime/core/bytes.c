/* The runtime's own copies of what compilers call unasked. Sanitizers wrap those of libc, and their
 * wrappers may run neither in a signal handler nor on a thread that is still starting. */
#include <stddef.h>
#include <stdint.h>

typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;

void *memcpy(void *restrict target, const void *restrict source, size_t bytes)
{
    char *to = target;
    const char *from = source;
    for (; bytes >= 8; bytes -= 8, to += 8, from += 8)
        *(loose_word *)to = *(const loose_word *)from;
    while (bytes--)
        *to++ = *from++;
    return target;
}

void *memmove(void *target, const void *source, size_t bytes)
{
    char *to = target;
    const char *from = source;
    for (size_t i = 0; i < bytes; i++) {
        size_t at = to < from ? i : bytes - 1 - i;
        to[at] = from[at];
    }
    return target;
}

void *memset(void *target, int value, size_t bytes)
{
    char *to = target;
    for (; bytes >= 8; bytes -= 8, to += 8)
        *(loose_word *)to = (unsigned char)value * 0x0101010101010101ULL;
    while (bytes--)
        *to++ = (char)value;
    return target;
}

int memcmp(const void *first, const void *second, size_t bytes)
{
    const unsigned char *a = first, *b = second;
    for (; bytes >= 8 && *(const loose_word *)a == *(const loose_word *)b; bytes -= 8)
        a += 8, b += 8;
    for (; bytes; bytes--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

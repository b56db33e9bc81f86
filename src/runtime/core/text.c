#include "runtime/core/text.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"

void text_add(struct text *text, const char *part)
{
    while (*part && text->length + 1 < text->capacity)
        text->bytes[text->length++] = *part++;
    text->bytes[text->length] = '\0';
}

void text_add_printable(struct text *text, const char *part)
{
    size_t start = text->length;
    text_add(text, part ? part : "?");
    /* Beyond ASCII, letters cannot be told from control characters without decoding. */
    for (char *next = text->bytes + start; *next; next++)
        if ((unsigned char)*next < ' ' || (unsigned char)*next > '~')
            *next = '?';
}

void text_add_number(struct text *text, uint64_t number, unsigned base)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do
        *--first = "0123456789abcdef"[number % base];
    while (number /= base);
    text_add(text, first);
}

void text_print(const struct text *text)
{
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    struct timespec no_wait = {0};
    if (RAW_CALL(SYS_ppoll, &output, 1, &no_wait) == 1 && output.revents == POLLOUT)
        RAW_CALL(SYS_write, STDERR_FILENO, text->bytes, text->length);
}

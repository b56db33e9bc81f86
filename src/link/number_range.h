/* One part of a list like 0,4-7, read without the heap. */
#ifndef HOOKLINE_LINK_NUMBER_RANGE_H
#define HOOKLINE_LINK_NUMBER_RANGE_H

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct number_range {
    long first, last;
};

static inline bool number_range_read_end(const char **text, long *number)
{
    *text += strspn(*text, " ");
    if (**text < '0' || **text > '9')
        return false;
    char *end;
    *number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return *number <= INT_MAX;
}

/* Moves `text` past it. Returns false if there is none. */
static inline bool number_range_read(const char **text, struct number_range *range)
{
    if (!number_range_read_end(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return number_range_read_end(text, &range->last) && range->last >= range->first;
}

#endif

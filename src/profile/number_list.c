#include "profile/number_list.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

enum { RANGES_SHOWN = 8 };

bool number_list_parse(number_list *list, const char *text)
{
    do {
        struct number_range range;
        if (!number_range_read(&text, &range))
            return false;
        ARRAY_PUSH(list, range);
    } while (*text++ == ',');
    return text[-1] == '\0';
}

bool number_list_holds(const number_list *list, long number)
{
    ARRAY_EACH (range, list)
        if (range->first <= number && number <= range->last)
            return true;
    return false;
}

void number_list_add(number_list *list, long first, long last)
{
    if (list->count && list->items[list->count - 1].last + 1 >= first)
        list->items[list->count - 1].last = last;
    else
        ARRAY_PUSH(list, (struct number_range){first, last});
}

char *number_list_describe(const number_list *list, const char *noun)
{
    char *text;
    size_t length;
    FILE *out = alloc_checked(open_memstream(&text, &length));
    bool single = list->count == 1 && list->items[0].first == list->items[0].last;
    fprintf(out, "%s%s ", noun, single ? "" : "s");
    long left_out = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct number_range range = list->items[i];
        if (i >= RANGES_SHOWN)
            left_out += range.last - range.first + 1;
        else if (range.first == range.last)
            fprintf(out, "%s%ld", i ? "," : "", range.first);
        else
            fprintf(out, "%s%ld-%ld", i ? "," : "", range.first, range.last);
    }
    if (left_out)
        fprintf(out, " and %ld more", left_out);
    fclose(out);
    return text;
}

/* Lists of ranks or threads, written like 0,4-7. */
#ifndef HOOKLINE_PROFILE_NUMBER_LIST_H
#define HOOKLINE_PROFILE_NUMBER_LIST_H

#include <stdbool.h>

#include "base/array.h"
#include "link/number_range.h"

typedef ARRAY(struct number_range) number_list;

/* Adds to the list. Returns false if the text is not one. */
bool number_list_parse(number_list *list, const char *text);
bool number_list_holds(const number_list *list, long number);

/* For numbers that come in rising order. */
void number_list_add(number_list *list, long first, long last);

/* Such as "rank 3" or "ranks 0,4-7", cut short after a few ranges. The caller frees it. */
char *number_list_describe(const number_list *list, const char *noun);

#endif

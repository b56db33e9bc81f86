/* A table as an object of equally long arrays, which packs far smaller than a list of objects. */
#ifndef HOOKLINE_HTML_COLUMNS_H
#define HOOKLINE_HTML_COLUMNS_H

#include "base/json.h"

/* A new table. The names end with NULL. */
json_t *columns_make(const char *const *names);

/* Adds a number to each of the first `count` columns. */
void columns_add(json_t *table, const json_int_t *numbers, size_t count);

#define COLUMNS(...) columns_make((const char *const[]){__VA_ARGS__, NULL})
#define COLUMNS_ADD(table, ...)                                                                    \
    columns_add(table, (const json_int_t[]){__VA_ARGS__},                                          \
                sizeof((const json_int_t[]){__VA_ARGS__}) / sizeof(json_int_t))

#endif

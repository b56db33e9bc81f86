#include "html/columns.h"

json_t *columns_make(const char *const *names)
{
    json_t *table = json_object();
    for (; *names; names++)
        json_object_set_new(table, *names, json_array());
    return table;
}

void columns_add(json_t *table, const json_int_t *numbers, size_t count)
{
    void *column = json_object_iter(table);
    for (size_t i = 0; i < count; i++, column = json_object_iter_next(table, column))
        json_array_append_new(json_object_iter_value(column), json_integer(numbers[i]));
}

#include "views/table.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

json_t *table_add_row(json_t *rows)
{
    json_t *row = alloc_checked(json_object());
    json_array_append_new(rows, row);
    return row;
}

void row_set_text(json_t *row, const char *key, const char *text)
{
    char *valid = text ? text_valid(text) : NULL;
    json_object_set_new(row, key, valid ? json_string(valid) : json_null());
    free(valid);
}

void row_set_count(json_t *row, const char *key, uint64_t count)
{
    json_object_set_new(row, key, json_integer((json_int_t)count));
}

void row_set_count_if(json_t *row, const char *key, bool known, uint64_t count)
{
    json_object_set_new(row, key, known ? json_integer((json_int_t)count) : json_null());
}

void row_set_seconds(json_t *row, const char *key, uint64_t ns)
{
    json_object_set_new(row, key, json_real((double)ns / 1e9));
}

void row_set_share(json_t *row, const char *key, uint64_t part, uint64_t whole)
{
    json_object_set_new(row, key, json_real(whole ? (double)part / (double)whole : 0));
}

void row_set_spread(json_t *row, const struct tally *tally, size_t key, size_t column)
{
    const struct spread *spread = tally_at(tally, key, column);
    row_set_seconds(row, "min_s", spread->min);
    row_set_seconds(row, "mean_s", spread->sum / tally->rank_count);
    row_set_seconds(row, "max_s", spread->max);
    row_set_count_if(row, "slowest_rank", spread->max && spread->max_rank != NO_RANK,
                     (uint64_t)spread->max_rank);
}

double row_number(const json_t *row, const char *key)
{
    return json_number_value(json_object_get(row, key));
}

const char *row_text(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

/* A spreadsheet would run a cell that starts like a formula. */
static void print_csv_text(FILE *out, const char *text)
{
    char *printable = text_printable(text);
    bool quoted = strpbrk(printable, ",\";");
    fputs(quoted ? "\"" : "", out);
    const char *first = printable + strspn(printable, " ");
    if (*first && strchr("=+-@", *first))
        fputc('\'', out);
    for (const char *next = printable; *next; next++)
        fprintf(out, *next == '"' ? "\"%c" : "%c", *next);
    fputs(quoted ? "\"" : "", out);
    free(printable);
}

void table_print_csv(FILE *out, const json_t *rows, const char *keys)
{
    fprintf(out, "%s\n", keys);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char *list = alloc_text(keys);
        for (char *rest = list, *key; (key = strsep(&rest, ","));) {
            const json_t *cell = json_object_get(json_array_get(rows, i), key);
            if (json_is_string(cell))
                print_csv_text(out, json_string_value(cell));
            else if (json_is_integer(cell))
                fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(cell));
            else if (json_is_real(cell))
                fprintf(out, "%.9f", json_real_value(cell));
            fputc(rest ? ',' : '\n', out);
        }
        free(list);
    }
}

#include "views/table.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

void row_set_spread(json_t *row, const struct tally *tally, size_t key, size_t column)
{
    const struct spread *spread = tally_at(tally, key, column);
    row_set_seconds(row, "min_s", spread->min);
    row_set_seconds(row, "mean_s", spread->sum / tally->rank_count);
    row_set_seconds(row, "max_s", spread->max);
    row_set_count_if(row, "slowest_rank", spread->max && spread->max_rank != NO_RANK,
                     (uint64_t)spread->max_rank);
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

/* Between blanks: a spreadsheet would take a range such as 1-3 for a date. */
static void print_csv_numbers(FILE *out, const json_t *numbers)
{
    for (size_t i = 0; i < json_array_size(numbers); i++)
        fprintf(out, "%s%" JSON_INTEGER_FORMAT, i ? " " : "",
                json_integer_value(json_array_get(numbers, i)));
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
            else if (json_is_boolean(cell))
                fputs(json_is_true(cell) ? "true" : "false", out);
            else if (json_is_array(cell))
                print_csv_numbers(out, cell);
            else if (json_is_real(cell))
                fprintf(out, "%.9f", json_real_value(cell));
            fputc(rest ? ',' : '\n', out);
        }
        free(list);
    }
}

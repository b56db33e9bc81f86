/* A comparison for a pull request. */
#include <string.h>

#include "base/text.h"
#include "compare/comparison.h"
#include "compare/digest.h"

enum { ROW_LIMIT = 12, CELL_WIDTH = 160 };

/* No line starts with a user's text, so only marks that act within a line need a backslash. */
static void put(FILE *out, const char *text, int width)
{
    char *printable = text_fitted(text ? text : "", width);
    for (const char *at = printable; *at; at++) {
        if (strchr("\\`*_[]<>|&~$#", *at))
            fputc('\\', out);
        fputc(*at, out);
        if (*at == '@')
            fputs("&#8203;", out); /* or memcpy@plt would notify someone */
    }
    free(printable);
}

static void put_line(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put(out, text, INT32_MAX);
    fputs(after, out);
}

static void print_table(FILE *out, const json_t *table)
{
    static const char *const keys[] = {"name", "what", "base", "new", "delta", "margin", "percent"};
    put_line(out, "| ", row_text(table, "title"),
             " | | base | new | change | +/- | |\n|---|---|--:|--:|--:|--:|--:|\n");
    JSON_EACH (row, json_object_get(table, "rows")) {
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            fputs("| ", out);
            put(out, row_text(row, keys[i]), CELL_WIDTH);
            fputc(' ', out);
        }
        fputs("|\n", out);
    }
    if (row_number(table, "omitted") > 0)
        fprintf(out, "\n... and %.0f more.\n", row_number(table, "omitted"));
    fputc('\n', out);
}

static void print(FILE *out, const json_t *comparison, size_t row_limit)
{
    json_t *warnings = digest_warnings(comparison), *differences = digest_differences(comparison);
    json_t *tables = digest_tables(comparison, row_limit);
    const json_t *gate = json_object_get(comparison, "gate");
    JSON_EACH (sentence, json_object_get(comparison, "lead"))
        put_line(out, sentence_index ? "" : "### ", json_string_value(sentence), "\n\n");
    if (json_is_object(gate))
        put_line(out, "**", row_text(gate, "text"), "**\n\n");
    JSON_EACH (warning, warnings)
        put_line(out, "> **Warning:** ", json_string_value(warning), "\n\n");
    JSON_EACH (table, tables)
        print_table(out, table);
    JSON_EACH (difference, differences)
        put_line(out, "- ", json_string_value(difference), "\n");
    put_line(out, json_array_size(differences) ? "\n" : "",
             row_text(json_object_get(comparison, "noise"), "text"), " " DIGEST_LEGEND "\n");
    json_decref(tables);
    json_decref(differences);
    json_decref(warnings);
}

void comparison_print_markdown(FILE *out, const void *comparison)
{
    print(out, comparison, ROW_LIMIT);
}

void comparison_print_all_markdown(FILE *out, const void *comparison)
{
    print(out, comparison, SIZE_MAX);
}

/* A comparison for a terminal or a log. */
#include "compare/comparison.h"
#include "compare/digest.h"
#include "views/table.h"

enum { ROW_LIMIT = 6 };

static void print_table(struct page *page, const json_t *table)
{
    const struct column columns[] = {
        {"base", "base", LOOK_FIGURE, 0, 0},
        {"new", "new", LOOK_FIGURE, 0, 0},
        {"delta", "change", LOOK_FIGURE, 0, 0},
        {"margin", "+/-", LOOK_FIGURE, COLUMN_IF_ANY, 0},
        {"percent", "", LOOK_FIGURE, COLUMN_IF_ANY, 0},
        {"what", "", LOOK_TEXT, COLUMN_IF_ANY, 0},
        {"name", row_text(table, "title"), LOOK_TEXT, COLUMN_FITS_PAGE, 0},
        {0},
    };
    page_gap(page);
    table_print_text(page, json_object_get(table, "rows"), columns, SIZE_MAX, false);
    if (row_number(table, "omitted") > 0)
        page_say(page, STYLE_FAINT, "... and %.0f more (--all)", row_number(table, "omitted"));
}

static void print_sentences(struct page *page, enum style style, const char *prefix,
                            const json_t *sentences)
{
    JSON_EACH (sentence, sentences)
        page_say(page, style, "%s%s", prefix, json_string_value(sentence));
}

static void print(FILE *out, const json_t *comparison, size_t row_limit)
{
    struct page page = page_open(out);
    json_t *warnings = digest_warnings(comparison), *differences = digest_differences(comparison);
    json_t *tables = digest_tables(comparison, row_limit);
    const json_t *gate = json_object_get(comparison, "gate");
    print_sentences(&page, STYLE_STRONG, "", json_object_get(comparison, "lead"));
    if (json_is_object(gate))
        page_say(&page, row_text_is(gate, "status", "passed") ? STYLE_PLAIN : STYLE_WARNING, "%s",
                 row_text(gate, "text"));
    print_sentences(&page, STYLE_WARNING, "WARNING: ", warnings);
    JSON_EACH (table, tables)
        print_table(&page, table);
    page_gap(&page);
    print_sentences(&page, STYLE_PLAIN, "", differences);
    page_say(&page, STYLE_PLAIN, "%s " DIGEST_LEGEND,
             row_text(json_object_get(comparison, "noise"), "text"));
    json_decref(tables);
    json_decref(differences);
    json_decref(warnings);
}

void comparison_print_text(FILE *out, const void *comparison)
{
    print(out, comparison, ROW_LIMIT);
}

void comparison_print_all_text(FILE *out, const void *comparison)
{
    print(out, comparison, SIZE_MAX);
}

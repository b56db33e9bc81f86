#include "exchange/oft.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

enum { ROWS_SHOWN = 21 };

#define NO_LINES_NOTE                                                                              \
    "hookline: some routines are shown as file:line: built without -g, or merged with others\n"

static void print_rule(FILE *out, int dashes)
{
    fputc('#', out);
    while (dashes-- > 0)
        fputc('-', out);
    fputc('\n', out);
}

void oft_print_stack(FILE *out, const struct image *image, enum stream_kind kind)
{
    const struct ending_item *ending = image_item(&image->process, kind, 0);
    if (!ending)
        return;
    uint32_t depth = ending->stack.slot < image->slots.count ? ending->region_depth : 0;
    fprintf(out, " Dumping stack %11u\n", depth);
    if (!depth)
        return;
    fputs("\nStacktrace\n", out);
    print_rule(out, 46);
    for (uint32_t i = 0; i < depth && i < COUNT_OF(ending->region_names); i++) {
        char *name = text_printable(
            image_region_name(&image->slots.items[ending->stack.slot], ending->region_names[i]));
        fprintf(out, "[%5d]  %2u  %60.60s\n", image->info.rank > 0 ? image->info.rank : 0,
                depth - i, name);
        free(name);
    }
    if (depth > COUNT_OF(ending->region_names))
        fprintf(out, "(and %zu outer calls)\n", depth - COUNT_OF(ending->region_names));
    fputs(image->info.flags & PROCESS_SITES_UNNAMED ? "\n" NO_LINES_NOTE : "\n", out);
}

static void print_row(FILE *out, int position, const char *whole_name, double calls, double self_s)
{
    char *name = text_printable(whole_name), *divide = strstr(name, "::");
    if (divide)
        *divide = '\0';
    const char *unit = " KMB";
    for (; calls > 1000 && unit[1]; unit++)
        calls /= 1000;
    fprintf(out, "%6d  %40.40s::%-40.40s  %9.2f%c  %12.2E\n", position, divide ? name : "",
            divide ? divide + 2 : name, calls, *unit, self_s);
    free(name);
}

static void add_main_threads_regions(struct tally *tally, const struct cost *cost, const void *view)
{
    (void)view;
    if (cost->metric == METRIC_REGION_SELF_NS && cost->thread == 0)
        tally_add(tally, 0, 0, cost->value);
}

static double seconds_outside_regions(const struct report *report)
{
    uint64_t wall_ns = 0;
    ARRAY_EACH (process, &report->selection.processes)
        wall_ns += (*process)->wall_ns;
    struct tally tally;
    tally_run(&tally, &report->selection, 1, 1, add_main_threads_regions, NULL);
    uint64_t outside_ns = saturating_difference(wall_ns, tally_at(&tally, 0, 0)->sum);
    tally_free(&tally);
    return (double)outside_ns / 1e9;
}

void oft_print_summary(FILE *out, const struct report *report)
{
    json_t *rows = regions_view.rows(report);
    double outside_s = seconds_outside_regions(report);
    size_t place = 0;
    while (place < json_array_size(rows) &&
           row_number(json_array_get(rows, place), "self_s") > outside_s)
        place++;
    json_array_insert_new(rows, place,
                          json_pack("{ss sf}", "name", "unknown::unknown", "self_s", outside_s));
    fprintf(out, "\nPerformance Summary:\n Rank  |%22s%8s::%23s%8s|    NFC    |    CFT   \n",
            "Module/Context", "", "Function/Region", "");
    print_rule(out, 94);
    for (int i = 0; i < ROWS_SHOWN && (size_t)i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, (size_t)i);
        print_row(out, i + 1, row_text(row, "name"), row_number(row, "calls"),
                  row_number(row, "self_s"));
    }
    fputc('\n', out);
    bool unnamed = false;
    ARRAY_EACH (process, &report->selection.processes)
        unnamed |= (*process)->flags & PROCESS_SITES_UNNAMED;
    if (unnamed)
        fputs(NO_LINES_NOTE, stderr);
    json_decref(rows);
}

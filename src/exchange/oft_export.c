#include "exchange/exporter.h"
#include "exchange/oft.h"

static void print(FILE *out, const void *report)
{
    oft_print_summary(out, report);
}

static bool write_summary(const struct report *report, const char *path)
{
    return export_file(path, print, report);
}

const struct exporter oft_exporter = {.name = "oft",
                                      .help = "regions as the Open FUSION Toolkit's summary",
                                      .needs_regions = true,
                                      .needs = HOLDS_REGIONS | HOLDS_WALL_TIME,
                                      .write = write_summary};

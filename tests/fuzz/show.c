#include "show.h"

#include <assert.h>

#include "exchange/exporter.h"
#include "html/writers.h"
#include "views/by_event.h"
#include "views/function_match.h"

#define NOWHERE "/dev/null"

static void show_views(const struct report *report)
{
    FILE *out = fopen(NOWHERE, "w");
    assert(out);
    struct report of_main = *report;
    bool *functions = function_match(report->profile, "main");
    of_main.functions = functions;
    for (const struct view *const *view = views; *view; view++)
        view_print(out, *view == &callers_view ? &of_main : report, *view, FORMAT_TEXT);
    view_print(out, report, &summary_view, FORMAT_JSON);
    free(functions);
    fclose(out);
}

static void show_exports(struct report *report)
{
    static const struct exporter *const of_one_file[] = {&callgrind_exporter, &folded_exporter,
                                                         &perfetto_exporter, &pprof_exporter, NULL};
    for (size_t i = 0; of_one_file[i]; i++)
        if (profile_holds(report->profile, of_one_file[i]->needs))
            of_one_file[i]->write(report, NOWHERE);
    by_event_begin(report);
    if (report->selection.processes.count)
        json_decref(html_data(&(struct html_request){report, false}));
}

bool show_profile(const char *path)
{
    struct profile profile;
    bool opened = profile_open(&profile, path) == PROFILE_OPENED;
    if (opened) {
        struct report report = {.profile = &profile, .run_name = path};
        const struct selection_request all = {0};
        char *problem = selection_make(&report.selection, &profile, &all);
        if (!problem) {
            report.totals = selection_sum(&report.selection);
            show_views(&report);
            show_exports(&report);
        }
        free(problem);
        free(report.selection.processes.items);
    }
    profile_close(&profile);
    return opened;
}

/* What the overview shows: the report's own conclusions, so that page and terminal agree. */
#include <string.h>

#include "base/alloc.h"
#include "html/columns.h"
#include "html/writers.h"
#include "views/answer.h"
#include "views/findings.h"
#include "views/headline.h"
#include "views/imported.h"
#include "views/notes.h"
#include "views/resident.h"

enum { MOST_ROWS = 200, MOST_MEMORY_CURVES = 512 };

static json_t *first_rows(json_t *rows)
{
    while (json_array_size(rows) > MOST_ROWS)
        json_array_remove(rows, json_array_size(rows) - 1);
    return rows;
}

json_t *html_report(const struct html_request *request)
{
    const struct report *report = request->report;
    json_t *endings = endings_view.rows(report), *hang = profile_hang(report->profile);
    JSON_EACH (ending, endings) {
        json_object_del(ending, "other_threads");
        JSON_EACH (frame, json_object_get(ending, "stack"))
            if (request->without_code)
                json_object_del(frame, "source");
    }
    struct report limited = *report;
    limited.storage = &(struct row_storage){.limit = MOST_ROWS};
    json_t *waits = waits_view.rows(&limited);
    json_int_t left_out = (json_int_t)limited.storage->left_out;
    json_t *regions = regions_view.rows(report);
    if (!profile_has_only_regions(report->profile))
        first_rows(regions);
    if (!profile_holds(report->profile, HOLDS_ENDINGS))
        json_array_clear(endings);
    return json_pack("{so so so? so sI so so}", "run", headline_data(report), "endings",
                     first_rows(endings), "hang", hang, "waits", first_rows(waits),
                     "waits_left_out", left_out, "regions", regions, "notes", notes_gather(report));
}

/* What the terminal shows of a view; of the summary, only its opening sentences. */
static json_t *text_of(const struct report *report, const struct view *view)
{
    char *text = NULL;
    size_t bytes;
    struct page page = {.out = alloc_checked(open_memstream(&text, &bytes))};
    struct report limited = *report;
    struct row_storage storage = {.limit = MOST_ROWS};
    limited.storage = view == &waits_view ? &storage : NULL;
    json_t *rows = view->rows(&limited);
    if (view == &summary_view)
        answer_print(&page, report, rows);
    else
        view->print(&page, &limited, rows);
    json_decref(rows);
    fclose(page.out);
    json_t *value = json_from_text(text);
    free(text);
    return value;
}

/* For each finding, the name of the terminal's view that backs it; and those views' texts. */
static void set_evidence(json_t *overview, const struct report *report)
{
    struct report plain = *report;
    plain.findings = NULL;
    json_t *names = json_array(), *texts = json_object();
    JSON_EACH (finding, report->findings) {
        json_t *name = json_string(headline_view_of_finding(finding));
        json_array_append_new(names, name);
        for (const struct view *const *view = views; *view; view++)
            if (strcmp((*view)->name, json_string_value(name)) == 0 &&
                !json_object_get(texts, (*view)->name))
                json_object_set_new(texts, (*view)->name, text_of(&plain, *view));
    }
    json_object_set_new(overview, "evidence_views", names);
    json_object_set_new(overview, "evidence", texts);
}

static void raise_curve(json_t *curve, const json_t *other)
{
    JSON_EACH (bytes, other)
        if (json_integer_value(bytes) > json_integer_value(json_array_get(curve, bytes_index)))
            json_array_set(curve, bytes_index, bytes);
}

/* A curve for each rank, or the highest of several. */
static json_t *make_memory(const struct report *report)
{
    json_t *ranks = resident_ranks(report), *curves = json_array(), *curve = NULL;
    size_t fold = (json_array_size(ranks) + MOST_MEMORY_CURVES - 1) / MOST_MEMORY_CURVES;
    JSON_EACH (rank, ranks) {
        json_t *bytes = json_object_get(rank, "resident_bytes");
        if (rank_index % fold == 0) {
            curve = json_pack("{s[] sO? sf}", "ranks", "bytes", bytes, "step_s",
                              row_number(rank, "step_s"));
            json_array_append_new(curves, curve);
        }
        json_array_append(json_object_get(curve, "ranks"), json_object_get(rank, "rank"));
        raise_curve(json_object_get(curve, "bytes"), bytes);
    }
    json_decref(ranks);
    return curves;
}

json_t *html_overview(const struct html_request *request)
{
    struct report report = *request->report;
    json_t *ranks = COLUMNS("rank", "window_us", "useful_us", "peak_kb");
    ARRAY_EACH (process, &report.selection.processes)
        COLUMNS_ADD(ranks, (*process)->rank, (json_int_t)((*process)->mpi.window_ns / 1000),
                    (json_int_t)((*process)->mpi.useful_ns / 1000),
                    (json_int_t)((*process)->peak_resident_bytes / 1000));
    report.findings = findings_gather(&report);
    json_t *overview = json_pack("{so so so}", "ranks", ranks, "memory", make_memory(&report),
                                 "answer", text_of(&report, &summary_view));
    row_set_text(overview, "ending",
                 !profile_holds(report.profile, HOLDS_ENDINGS)
                     ? NULL
                     : endings_most_telling(&report)->ending.label);
    set_evidence(overview, &report);
    json_object_set_new(overview, "findings", report.findings);
    return overview;
}

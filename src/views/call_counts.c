#include "views/call_counts.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "views/digest.h"
#include "views/notes.h"

struct call_counts call_counts_of(const struct report *report)
{
    size_t function_count = report->profile->functions.count;
    struct call_counts counts = {.arcs = call_arcs_of(&report->selection),
                                 .calls = alloc_zeroed(function_count, sizeof *counts.calls),
                                 .incomplete = alloc_zeroed(function_count, sizeof(bool))};
    bool *inlined = call_arcs_inlined(report->profile);
    ARRAY_EACH (arc, &counts.arcs.arcs) {
        counts.calls[arc->callee] += arc->count;
        counts.incomplete[arc->callee] |=
            counts.arcs.lost_calls || (arc->source == CALLS_FROM_PG && inlined[arc->callee]);
    }
    free(inlined);
    return counts;
}

void call_counts_free(struct call_counts *counts)
{
    call_arcs_free(&counts->arcs);
    free(counts->calls);
    free(counts->incomplete);
}

void call_counts_set(json_t *row, const struct call_counts *counts, uint32_t callee, uint64_t calls)
{
    row_set_count_if(row, "calls", calls, calls);
    json_object_set_new(row, "calls_exact",
                        calls ? json_boolean(!counts->incomplete[callee]) : json_null());
}

static int most_called_first(const void *first, const void *second, void *calls)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = COMPARE(((uint64_t *)calls)[b], ((uint64_t *)calls)[a]);
    return order ? order : COMPARE(a, b);
}

void call_counts_sort_from(key_list *keys, size_t first, uint64_t *calls)
{
    if (keys->count > first)
        qsort_r(keys->items + first, keys->count - first, sizeof *keys->items, most_called_first,
                calls);
}

bool call_counts_label(json_t *rows)
{
    bool any_marked = false;
    JSON_EACH (row, rows)
        any_marked |= json_is_false(json_object_get(row, "calls_exact"));
    JSON_EACH (row, rows) {
        json_int_t calls = json_integer_value(json_object_get(row, "calls"));
        bool marked = json_is_false(json_object_get(row, "calls_exact"));
        char *label = alloc_format("%lld%s", (long long)calls,
                                   marked       ? "+"
                                   : any_marked ? " "
                                                : "");
        row_set_text(row, "calls_label", calls ? label : NULL);
        free(label);
    }
    return any_marked;
}

void call_counts_explain_mark(struct page *page)
{
    page_say(page, STYLE_FAINT,
             "+ Maybe more: -pg misses the calls that were inlined, and some may have been lost.");
}

void call_counts_add_notes(json_t *notes, const struct report *report)
{
    struct call_arcs arcs = call_arcs_of(&report->selection);
    if (arcs.lost_calls)
        notes_add(notes, "calls-lost", NOTE_LOUD,
                  "%" PRIu64 " call%s could not be counted for any function, so counts may be too "
                  "low. If the recording was full, raise --memory-limit.",
                  arcs.lost_calls, plural(arcs.lost_calls));
    if (arcs.has_source[CALLS_FROM_PG])
        notes_add(notes, "pg", NOTE_QUIET,
                  "Built with -pg: --view functions has the calls. No gmon.out was written, and no "
                  "SIGPROF timer ran.");
    call_arcs_free(&arcs);
}

bool call_counts_replace_gmon(const struct report *report)
{
    json_t *stored = digest_part(report, DIGEST_REPLACES_GMON);
    if (stored) {
        bool replaces = json_is_true(json_array_get(stored, 0));
        json_decref(stored);
        return replaces;
    }
    struct call_arcs arcs = call_arcs_of(&report->selection);
    call_arcs_free(&arcs);
    return arcs.has_source[CALLS_FROM_PG];
}

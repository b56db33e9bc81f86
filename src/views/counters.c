#include "views/counters.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "views/by_event.h"
#include "views/counter_sums.h"
#include "views/notes.h"

enum { ROWS_SHOWN = 20, COUNTERS_IN_SUMMARY = 3 };

static const struct ratio {
    const char *name, *part, *whole; /* with no `whole`, per nanosecond of CPU time */
} ratios[] = {
    {"ipc", "instructions", "cycles"},
    {"cache-miss-ratio", "cache-misses", "cache-references"},
    {"branch-miss-ratio", "branch-misses", "branches"},
    {"gflop/s", "flops", NULL},
};

static bool is_counted(const struct counter_facts *counter)
{
    return counter->refusals < counter->threads;
}

/* By name, with the ratios that they allow. What no thread could count is null. */
static json_t *describe_counts(const struct counter_set *set, const struct counts *counts)
{
    json_t *values = json_object();
    for (size_t i = 0; i < set->count; i++) {
        double events = counts->events[i] + 0.5;
        row_set_count_if(values, set->items[i].name, is_counted(&set->items[i]),
                         events < (double)INT64_MAX ? (uint64_t)events : INT64_MAX);
    }
    for (const struct ratio *ratio = ratios; ratio < ratios + COUNT_OF(ratios); ratio++) {
        double whole = ratio->whole ? row_number(values, ratio->whole) : counts->cpu_ns;
        if (json_is_integer(json_object_get(values, ratio->part)) && whole > 0)
            json_object_set_new(values, ratio->name,
                                json_real(row_number(values, ratio->part) / whole));
    }
    return values;
}

/* The largest share that it has of any counter. */
static double largest_share(const struct counter_sums *sums, const struct counts *counts)
{
    double largest = 0;
    for (size_t i = 0; i < sums->set.count; i++)
        if (counts->events[i] >= 0.5 && counts->events[i] > largest * sums->all.events[i])
            largest = counts->events[i] / sums->all.events[i];
    return largest;
}

static json_t *list_places(const struct report *report, const struct counter_sums *sums,
                           bool regions)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; sums->set.count && i < report->profile->functions.count; i++) {
        const struct profile_function *function = &report->profile->functions.items[i];
        if ((function->kind == FUNCTION_REGION) != regions || !report_wants_function(report, i) ||
            largest_share(sums, &sums->total[i]) <= 0 ||
            profile_role(report->profile, function) == ROLE_HOOKLINE)
            continue;
        json_t *row = table_add_row(rows);
        row_set_text(row, "name", function->name);
        json_object_set_new(row, "share", json_real(largest_share(sums, &sums->self[i])));
        json_object_set_new(row, "self", describe_counts(&sums->set, &sums->self[i]));
        json_object_set_new(row, "total", describe_counts(&sums->set, &sums->total[i]));
    }
    rows_sort(rows, "share");
    return rows;
}

static json_t *list_events(const struct counter_set *set)
{
    json_t *rows = json_array();
    for (const struct counter_facts *counter = set->items; counter < set->items + set->count;
         counter++) {
        json_t *row = table_add_row(rows);
        row_set_text(row, "name", counter->name);
        json_object_set_new(row, "scaled", json_boolean(counter_is_scaled(counter)));
        row_set_share(row, "running_share", counter->running_ns, counter->enabled_ns);
    }
    return rows;
}

static json_t *make_section(const struct report *report, json_t *unused)
{
    (void)unused;
    struct counter_sums sums = counter_sums_make(report);
    json_t *section =
        json_pack("{so so so so}", "events", list_events(&sums.set), "total",
                  describe_counts(&sums.set, &sums.all), "functions",
                  list_places(report, &sums, false), "regions", list_places(report, &sums, true));
    counter_sums_free(&sums);
    return section;
}

static bool is_scaled(const json_t *section, const char *name)
{
    JSON_EACH (event, json_object_get(section, "events")) {
        bool used = row_text_is(event, "name", name);
        for (const struct ratio *ratio = ratios; ratio < ratios + COUNT_OF(ratios); ratio++)
            used |= strcmp(ratio->name, name) == 0 &&
                    (row_text_is(event, "name", ratio->part) ||
                     (ratio->whole && row_text_is(event, "name", ratio->whole)));
        if (used && json_is_true(json_object_get(event, "scaled")))
            return true;
    }
    return false;
}

static void add_rows(json_t *rows, const json_t *section, const char *key, const char *kind)
{
    const char *name;
    json_t *total;
    JSON_EACH (place, json_object_get(section, key)) {
        json_object_foreach (json_object_get(place, "total"), name, total) {
            json_array_append_new(rows,
                                  json_pack("{ss sO ss sO? sO sb}", "kind", kind, "name",
                                            json_object_get(place, "name"), "counter", name, "self",
                                            json_object_get(json_object_get(place, "self"), name),
                                            "total", total, "scaled", is_scaled(section, name)));
        }
    }
}

static json_t *make_rows(const struct report *report)
{
    json_t *section = make_section(report, NULL), *rows = json_array();
    add_rows(rows, section, "functions", "function");
    add_rows(rows, section, "regions", "region");
    json_decref(section);
    return rows;
}

static char *format_value(const char *name, const json_t *value)
{
    static const char *const units[] = {"", " k", " M", " G", " T", " P"};
    double number = json_number_value(value);
    if (!json_is_number(value))
        return alloc_text("-");
    if (json_is_real(value))
        return alloc_format("%.3f", number);
    if (strcmp(name, "task-clock") == 0 || strcmp(name, "cpu-clock") == 0)
        return alloc_text(figure_time(number).text);
    size_t unit = 0;
    for (; number >= (unit ? 1e3 : 1e6) && unit + 1 < COUNT_OF(units); unit++)
        number /= 1e3;
    return alloc_format("%.*f%s", unit ? 2 : 0, number, units[unit]);
}

static void add_text_row(json_t *rows, const json_t *section, const char *place, json_t *values)
{
    json_t *row = table_add_row(rows), *unused;
    const char *name;
    row_set_text(row, "place name", place); /* no counter's name has a blank */
    json_object_foreach (json_object_get(section, "total"), name, unused) {
        char *value = format_value(name, json_object_get(values, name));
        char *cell = alloc_format("%s%s", is_scaled(section, name) ? "~" : "", value);
        char *aligned = alloc_format("%*s", strlen(name) > 9 ? (int)strlen(name) : 9, cell);
        row_set_text(row, name, aligned);
        free(aligned);
        free(cell);
        free(value);
    }
}

static void print_places(struct page *page, const struct report *report, const json_t *section,
                         bool regions)
{
    struct column columns[COUNTER_LIMIT + COUNT_OF(ratios) + 2] = {0}, *column = columns;
    json_t *rows = json_array(), *all = json_object_get(section, "total"), *unused;
    const char *name;
    json_object_foreach (all, name, unused) {
        *column++ = (struct column){name, name, LOOK_TEXT, 0, 0};
    }
    *column = (struct column){"place name", regions ? "region" : "function", LOOK_TEXT,
                              COLUMN_FITS_PAGE, 0};
    if (!regions)
        add_text_row(rows, section, "(all)", all);
    JSON_EACH (place, json_object_get(section, regions ? "regions" : "functions"))
        if (regions || row_number(place, "share") > 0)
            add_text_row(rows, section, row_text(place, "name"),
                         json_object_get(place, regions ? "total" : "self"));
    if (json_array_size(rows)) {
        page_gap(page);
        page_say(page, STYLE_FAINT,
                 regions ? "In each region, with those inside it:"
                 : profile_is_imported(report->profile)
                     ? "Events in each function itself."
                     : "Events in each function and the system's libraries that it calls, "
                       "estimated from samples.");
        view_print_rows(page, report, rows, columns, ROWS_SHOWN);
    }
    json_decref(rows);
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    json_t *section = make_section(report, rows), *notes = json_array();
    if (json_array_size(json_object_get(section, "events"))) {
        print_places(page, report, section, false);
        print_places(page, report, section, true);
    } else {
        page_say(page, STYLE_PLAIN, "No counters were recorded; see hookline run --counters.");
    }
    notes_add_counters(notes, report);
    page_gap(page);
    notes_print(page, notes, NOTE_QUIET);
    json_decref(notes);
    json_decref(section);
}

void counters_print_brief(struct page *page, const struct report *report)
{
    json_t *section = make_section(report, NULL), *value;
    json_t *all = json_object_get(section, "total");
    size_t left = json_object_size(all);
    char *line = alloc_text("");
    const char *name;
    json_object_foreach (all, name, value) {
        /* The ratios come last, and say most. Callgrind's events come in order of weight. */
        size_t place = by_event_name(report) ? json_object_size(all) - --left : left--;
        if (place > COUNTERS_IN_SUMMARY)
            continue;
        char *figure = format_value(name, value);
        char *longer = alloc_format("%s%s%s %s%s", line, *line ? ", " : "", name,
                                    is_scaled(section, name) ? "~" : "", figure);
        free(figure);
        free(line);
        line = longer;
    }
    if (*line)
        page_say(page, STYLE_PLAIN, "Counters %s (--view counters)", line);
    free(line);
    json_decref(section);
}

/* A thread's events after its last sample are lost, which is about a millisecond's worth. */
static void note_brief_threads(json_t *notes, const struct report *report, uint64_t threads)
{
    const uint64_t many_threads = 20, least_mean_ns = 20000000;
    if (threads >= many_threads && cpu_time_ns(report->totals.cpu) / threads < least_mean_ns)
        notes_add(notes, "counters-brief-threads", NOTE_QUIET,
                  "Counters are too low: they miss the last events of each of %llu brief threads.",
                  (unsigned long long)threads);
}

void notes_add_counters(json_t *notes, const struct report *report)
{
    struct counter_set set = counter_set_of(report);
    const struct counter_facts *most_scaled = NULL;
    double least_share = 1;
    bool dropped = false;
    for (const struct counter_facts *counter = set.items; counter < set.items + set.count;
         counter++) {
        if (counter->refusals)
            notes_add(notes, "counter-refused", NOTE_QUIET,
                      "Counter '%s' is missing on %s threads: it is unknown or refused there, or "
                      "over ulimit -l.",
                      counter->name, is_counted(counter) ? "some" : "all");
        if (counter_is_scaled(counter) &&
            (double)counter->running_ns < least_share * (double)counter->enabled_ns) {
            least_share = (double)counter->running_ns / (double)counter->enabled_ns;
            most_scaled = counter;
        }
        dropped |= counter->drops > 0;
    }
    note_brief_threads(notes, report, set.items[0].threads);
    if (most_scaled)
        notes_add(notes, "counters-scaled", NOTE_QUIET,
                  "Counters marked ~ took turns, and are scaled up; '%s' ran for %s of the time.",
                  most_scaled->name, figure_percent(least_share, 1).text);
    if (dropped)
        notes_add(notes, "counts-dropped", NOTE_QUIET,
                  "Counters are too low, since some events found no room; raise --memory-limit.");
}

const struct view counters_view = {.name = "counters",
                                   .help = "the events of --counters, by function and region",
                                   .rows = make_rows,
                                   .keys = "kind,name,counter,self,total,scaled",
                                   .print = print,
                                   .section = make_section};

#include "views/imported.h"

#include <string.h>

#include "base/alloc.h"
#include "views/notes.h"

enum { COSTS = HOLDS_FUNCTION_TIMES | HOLDS_EVENTS };

static const struct gap {
    const char *view;
    uint32_t any_of;
    const char *what;
} gaps[] = {
    {"functions", COSTS, "Times of functions"},
    {"tree", COSTS | HOLDS_CALL_PATHS, "Call paths"},
    {"callers", COSTS, "Callers of functions"},
    {"lines", HOLDS_LINES, "Source lines"},
    {"source", HOLDS_RECORDING, "Source texts"},
    {"disassembly", HOLDS_RECORDING, "Machine instructions"},
    {"regions", HOLDS_REGIONS, "Regions"},
    {"timers", HOLDS_REGIONS, "Regions"},
    {"libraries", COSTS, "Libraries"},
    {"endings", HOLDS_ENDINGS, "Exit statuses and failures"},
    {"mpi", HOLDS_RECORDING, "MPI's calls and bytes"},
    {"waits", HOLDS_RECORDING, "Waits for other ranks and threads"},
    {"openmp", HOLDS_RECORDING, "Parallel regions and barriers"},
    {"memory", HOLDS_RECORDING, "The heap, page faults and memory over time"},
    {"io", HOLDS_RECORDING, "Reads and writes"},
    {"counters", HOLDS_EVENTS, "Counters"},
    {"hooks", HOLDS_RECORDING, "Times from the compiler's hooks"},
    {"gprof", HOLDS_FUNCTION_TIMES, "Times of functions"},
};

static bool holds_any(const struct profile *profile, uint32_t holdings)
{
    return holdings & ~profile->origin.lacks;
}

static const struct gap *gap_of(const struct profile *profile, const struct view *view)
{
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (strcmp(view->name, gaps[i].view) == 0 && !holds_any(profile, gaps[i].any_of))
            return &gaps[i];
    return NULL;
}

bool imported_lacks_view(const struct profile *profile, const struct view *view)
{
    return gap_of(profile, view);
}

const char *imported_next_view(const struct profile *profile)
{
    return profile_has_only_regions(profile) ? "regions" : "functions";
}

bool imported_print_gap(struct page *page, const struct report *report, const struct view *view)
{
    const struct profile *profile = report->profile;
    const struct gap *gap = gap_of(profile, view);
    if (gap)
        page_say(page, STYLE_PLAIN, "%s are not in %s's files%s; see --view %s.", gap->what,
                 profile->origin.tool, view == &tree_view ? " without DR_HOOK_OPT=callpath" : "",
                 imported_next_view(profile));
    return gap;
}

static const struct {
    const char *key;
    uint32_t needs;
} figures[] = {
    {"wall_s", HOLDS_WALL_TIME},
    {"measured_s", HOLDS_WALL_TIME},
    {"user_s", HOLDS_CPU_TIME},
    {"system_s", HOLDS_SYSTEM_TIME},
    {"off_cpu_s", HOLDS_OFF_CPU_TIME},
    {"total_off_cpu_s", HOLDS_OFF_CPU_TIME},
    {"cpu_s", HOLDS_FUNCTION_TIMES},
    {"sampled_s", HOLDS_FUNCTION_TIMES},
    {"samples", HOLDS_SAMPLES},
    {"threads", HOLDS_THREADS},
    {"ending", HOLDS_ENDINGS},
    {"timed_samples", HOLDS_RECORDING},
    {"complete_stacks", HOLDS_RECORDING},
    {"recording_bytes", HOLDS_RECORDING},
    {"clock_error_s", HOLDS_RECORDING},
    {"measured_beneath_s", HOLDS_RECORDING},
    {"untimed_calls", HOLDS_RECORDING},
    {"timed_share", HOLDS_RECORDING},
    {"self_estimated", HOLDS_RECORDING},
    {"missing_ends", HOLDS_RECORDING},
    {"stray_ends", HOLDS_RECORDING},
    {"open_at_end", HOLDS_RECORDING},
    {"efficiency", HOLDS_RECORDING},
    {"openmp_threads", HOLDS_RECORDING},
    {"other_processes", HOLDS_RECORDING},
};

/* Files of one format may or may not say these. */
static void blank_unknown(json_t *row)
{
    static const char *const keys[] = {"pid", "node", "command"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *cell = json_object_get(row, keys[i]);
        if (cell && !json_integer_value(cell) && !json_string_length(cell))
            json_object_set_new(row, keys[i], json_null());
    }
}

void imported_blank(const struct profile *profile, json_t *value)
{
    if (!profile_is_imported(profile))
        return;
    JSON_EACH (item, value)
        imported_blank(profile, item);
    if (!json_is_object(value))
        return;
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!profile_holds(profile, figures[i].needs) && json_object_get(value, figures[i].key))
            json_object_set_new(value, figures[i].key, json_null());
    blank_unknown(value);
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        imported_blank(profile, member);
}

json_t *imported_origin(const struct profile *profile)
{
    if (!profile_is_imported(profile))
        return json_null();
    json_t *origin = json_object(), *holds = json_array();
    for (unsigned bit = 0; bit < HOLDING_COUNT; bit++)
        if (profile_holds(profile, 1U << bit))
            json_array_append_new(holds, json_string(holding_names[bit]));
    row_set_text(origin, "format", profile->origin.format);
    row_set_text(origin, "tool", profile->origin.tool);
    json_object_set_new(origin, "holds", holds);
    return origin;
}

static void note_absent(json_t *notes, const struct profile *profile)
{
    static const struct {
        uint32_t any_of;
        const char *what;
    } kinds[] = {{HOLDS_WALL_TIME, "wall time"},    {HOLDS_CPU_TIME, "CPU time"},
                 {COSTS, "functions and lines"},    {HOLDS_CALL_PATHS, "whole call paths"},
                 {HOLDS_PEAK_MEMORY, "memory use"}, {HOLDS_RECORDING, "MPI, waits, I/O"}};
    char *list = alloc_text("");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (holds_any(profile, kinds[i].any_of))
            continue;
        char *longer = alloc_format("%s%s, ", list, kinds[i].what);
        free(list);
        list = longer;
    }
    notes_add(notes, "imported", NOTE_QUIET, "Not in %s's files: %sand how the run ended.",
              profile->origin.tool, list);
    free(list);
}

void notes_add_imported(json_t *notes, const struct report *report)
{
    const struct profile *profile = report->profile;
    note_absent(notes, profile);
    ARRAY_EACH (note, &profile->origin.notes)
        notes_add(notes, "imported", note->is_loud, "%s", note->text);
}

/* Says how much of a run was measured, if it was ever paused. */
#include "base/alloc.h"
#include "views/notes.h"

#define WHOLE_RUN "Resident memory and leaks are those of the whole run."

static void note_part(json_t *notes, const struct selection *selection, uint64_t least_ns)
{
    uint64_t most_ns = selection_wall_ns(selection), whole_ns = selection_lifetime_ns(selection);
    char *uneven =
        least_ns < most_ns - most_ns / 10
            ? alloc_format(", and on some ranks only %s", figure_time((double)least_ns).text)
            : alloc_text("");
    notes_add(notes, "paused", NOTE_LOUD,
              "Measured %s of %s (%s)%s; the rest was paused. Times, counts and shares are of that "
              "part. " WHOLE_RUN,
              figure_time((double)most_ns).text, figure_time((double)whole_ns).text,
              figure_percent((double)most_ns, (double)whole_ns).text, uneven);
    free(uneven);
}

void notes_add_pauses(json_t *notes, const struct report *report)
{
    const struct selection *selection = &report->selection;
    uint64_t paused_ns = 0, least_ns = UINT64_MAX;
    ARRAY_EACH (process, &selection->processes) {
        paused_ns += (*process)->paused_ns;
        least_ns = (*process)->wall_ns < least_ns ? (*process)->wall_ns : least_ns;
    }
    if (paused_ns && selection_wall_ns(selection))
        note_part(notes, selection, least_ns);
    else if (paused_ns)
        notes_add(
            notes, "paused", NOTE_LOUD,
            "Nothing was measured: the run was paused for all its %s. Call hookline_resume(), "
            "run hookline resume, or give a shorter --start-after. " WHOLE_RUN,
            figure_time((double)selection_lifetime_ns(selection)).text);
}

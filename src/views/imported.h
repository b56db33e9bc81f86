/* What the files of an imported run do not hold is shown as absent, and never as zero. None of this
 * changes a run that Hookline recorded. */
#ifndef HOOKLINE_VIEWS_IMPORTED_H
#define HOOKLINE_VIEWS_IMPORTED_H

#include "views/view.h"

bool imported_lacks_view(const struct profile *profile, const struct view *view);

/* Says so, and returns true, if the files hold nothing for that view. */
bool imported_print_gap(struct page *page, const struct report *report, const struct view *view);

/* Sets to null, at any depth, the figures of the kinds that the files do not hold. */
void imported_blank(const struct profile *profile, json_t *value);

/* The `imported` of a run's JSON: null, or the format and what it holds. */
json_t *imported_origin(const struct profile *profile);

void notes_add_imported(json_t *notes, const struct report *report);

/* The view to suggest after the summary. */
const char *imported_next_view(const struct profile *profile);

static inline bool profile_has_only_regions(const struct profile *profile)
{
    return profile_holds(profile, HOLDS_REGIONS) && !profile_holds(profile, HOLDS_FUNCTION_TIMES);
}

/* What regions are timed in, for the middle of a sentence or for its start. */
static inline const char *region_clock(const struct profile *profile, bool is_first_word)
{
    return !profile_holds(profile, HOLDS_WALL_TIME) ? "CPU" : is_first_word ? "Wall" : "wall";
}

#endif

/* A run that has counts of events and no times, such as callgrind's, is shown by its first event.
 * The views of CPU time do the adding up, with an event standing for a nanosecond. */
#ifndef HOOKLINE_VIEWS_BY_EVENT_H
#define HOOKLINE_VIEWS_BY_EVENT_H

#include "views/view.h"

/* Makes such a report go by its first event, and leaves any other as it is. */
void by_event_begin(struct report *report);

/* The event's name, or NULL if the report goes by time. */
static inline const char *by_event_name(const struct report *report)
{
    return report->selection.event ? report->selection.event->name : NULL;
}

/* The rest change nothing in a report that goes by time. */

/* Adds `self_events` beside `self_s`, and so on. The seconds stay for the view's own use. */
void by_event_count(const struct report *report, json_t *rows);

/* The same, and the seconds become null. */
void by_event_publish(const struct report *report, json_t *rows);

/* What to show in place of a column. */
struct column by_event_column(const struct report *report, struct column column);

/* The same for a view's `keys`. The caller frees them. */
char *by_event_keys(const struct report *report, const char *keys);

#endif

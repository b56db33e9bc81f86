/* A hang's diagnosis as text, the same in the job's log and in reports. It may come from a damaged
 * file, so any key may be absent. */
#ifndef HOOKLINE_VIEWS_HANG_H
#define HOOKLINE_VIEWS_HANG_H

#include "base/json.h"
#include "views/page.h"

/* Prints nothing for NULL. */
void hang_print(struct page *page, const json_t *hang, const char *prefix, size_t group_limit);

#endif

/* The report's rows, stored plainly in profile.db for the SQL views of docs/sql.md. */
#ifndef HOOKLINE_MERGE_SQL_VIEWS_H
#define HOOKLINE_MERGE_SQL_VIEWS_H

#include "profile/profile.h"

/* Adds them to a draft that database_finish has closed. `rank_sums`, unless NULL, saves adding up
 * the draft's costs. Returns NULL, or what went wrong, which the caller frees; the draft is then of
 * no use. */
char *sql_views_add(const char *draft_path, const cost_list *rank_sums);

bool sql_views_exist(const struct profile *profile);

#endif

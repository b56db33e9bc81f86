/* The SQL views, and the tables behind them. The view report_NAME shows the table rows_NAME. */
#ifndef HOOKLINE_MERGE_SQL_SCHEMA_H
#define HOOKLINE_MERGE_SQL_SCHEMA_H

#include "base/json.h"
#include "merge/database.h"

void sql_schema_create(struct database *database);

/* Each column takes the rows' key of its name, or NULL. */
void sql_schema_insert(struct database *database, const char *name, const json_t *rows);

void sql_schema_note_left_out(struct database *database, const char *name, size_t kept_rows,
                              size_t left_out_rows);

#endif

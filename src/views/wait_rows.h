/* The waits of a selection, as the rows that docs/mpi.md describes. */
#ifndef HOOKLINE_VIEWS_WAIT_ROWS_H
#define HOOKLINE_VIEWS_WAIT_ROWS_H

#include "views/view.h"

json_t *wait_rows_make(const struct report *report);

/* Without those of threads whose rank goes on working. */
json_t *wait_rows_that_delay(const struct report *report);

/* Summed over ranks, threads and partners: kind, reason, call, its place and wait_s. */
json_t *wait_rows_by_context(const struct report *report);

/* Such as "MPI_Send < exchange", from any row with a call and a function. The caller frees it. */
char *wait_rows_place(const json_t *row, const char *call_key);

/* The same of the late side, for a row that has `meanwhile`. */
char *wait_rows_meanwhile(const json_t *row);

#endif

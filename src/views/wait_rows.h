/* The waits of a selection, as the rows that docs/mpi.md describes. */
#ifndef HOOKLINE_VIEWS_WAIT_ROWS_H
#define HOOKLINE_VIEWS_WAIT_ROWS_H

#include "views/view.h"

/* The stored waits that differ only in what the late side did, and in the way to it. */
struct wait_line {
    const struct profile_process *process;
    struct wait largest;
    uint64_t ns, seen_ns;
    uint32_t meanwhile, meanwhile_caller;
    uint32_t meanwhile_call; /* of MPI or OpenMP, that the function was in longest */
    uint64_t in_call_ns;
    uint64_t meanwhile_ns, meanwhile_caller_ns;
};

typedef ARRAY(struct wait_line) wait_lines;

/* The longest first. The caller frees the items. */
wait_lines wait_lines_of(const struct report *report);
void wait_line_describe(json_t *row, const struct profile *profile, const struct wait_line *line);
const char *wait_line_kind(const struct wait_line *line);

/* As that of a thread which only listens for messages, while the main one works. */
bool wait_line_is_aside(const struct wait_line *line);

json_t *wait_rows_make(const struct report *report);

/* Summed over ranks, threads and partners: kind, reason, call, its place and wait_s. */
json_t *wait_rows_by_context(const struct report *report);

/* Such as "MPI_Send < exchange", from any row with a call and a function. The caller frees it. */
char *wait_rows_place(const json_t *row, const char *call_key);

/* The same of the late side, for a row that has `meanwhile`. */
char *wait_rows_meanwhile(const json_t *row);

#endif

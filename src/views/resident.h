/* Resident memory over time, and what made it grow. */
#ifndef HOOKLINE_VIEWS_RESIDENT_H
#define HOOKLINE_VIEWS_RESIDENT_H

#include "profile/footprint.h"
#include "views/view.h"

/* resident.c. A row for each chosen process, and for each node of those. Their `resident_bytes`
 * divide the time from the first start to the last end into equal steps. */
json_t *resident_ranks(const struct report *report);
json_t *resident_nodes(const json_t *ranks);

/* resident_jumps.c. The largest first. */
json_t *resident_jumps(const struct report *report);

/* The function that touched most of the new pages in that time, or NULL. */
const char *resident_main_toucher(const struct profile *profile,
                                  const struct profile_footprint *footprint, uint64_t from_ns,
                                  uint64_t to_ns);

/* growth_stages.c. Whether different routines made the growth of that time, one after another. */
bool growth_is_in_stages(const struct profile *profile, const struct profile_footprint *footprint,
                         uint64_t from_ns, uint64_t to_ns);

/* memory_growth.c */
void findings_add_growth(json_t *findings, const struct report *report);

/* For a process that was killed: how its memory grew, and who held it. */
void growth_print_at_death(struct page *page, const struct report *report,
                           const struct profile_process *process);

/* thread_stacks.c. The deepest first. */
json_t *thread_stacks(const struct report *report);

/* shared_cores.c */
void findings_add_shared_cores(json_t *findings, const struct report *report);

/* The same report, of one process and all its threads. It lasts as long as `*process`. */
static inline struct report report_of_process(const struct report *report,
                                              const struct profile_process **process)
{
    static const struct selection_request everything;
    struct report one = *report;
    one.selection.request = &everything;
    one.selection.processes.items = process;
    one.selection.processes.count = 1;
    one.functions = NULL;
    return one;
}

static inline void row_set_rank(json_t *row, const struct profile_process *process)
{
    row_set_count_if(row, "rank", process->rank != NO_RANK, (uint64_t)process->rank);
}

#endif

/* One process, between its records and its rows. */
#ifndef HOOKLINE_MERGE_READ_PROCESS_H
#define HOOKLINE_MERGE_READ_PROCESS_H

#include "merge/cast.h"
#include "merge/context_join.h"
#include "merge/digest.h"
#include "merge/image_costs.h"

struct reading {
    struct contexts *contexts;
    struct ending_reader *endings;
    struct trace_rows *trace; /* takes the events */
    size_t span_limit;        /* of one process, for the search for waits */
};

struct read_process {
    const struct cast_member *member;
    struct process_costs costs;
    thread_numbers threads;
    char *command;
    uint32_t noticed_flags;
    struct digest digest;
};

/* Returns false if its leading image cannot be read. Either way the caller frees it. */
bool read_process(struct read_process *process, const struct cast_member *member,
                  const struct reading *reading);

/* From the contexts that it was read into, to the run's. */
void read_process_renumber(struct read_process *process, const struct renumbering *numbers);

void read_process_free(struct read_process *process);

#endif

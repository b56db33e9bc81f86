/* Writes the run's events as they come, and its messages once all processes are known. */
#ifndef HOOKLINE_MERGE_TRACE_ROWS_H
#define HOOKLINE_MERGE_TRACE_ROWS_H

#include "analysis/messages.h"
#include "analysis/mpi_job.h"
#include "merge/database.h"
#include "profile/trace.h"
#include "store/thread_numbers.h"
#include "store/trace_reader.h"

struct traced_process {
    uint32_t flags;
    uint64_t events, lost_events;
    uint64_t stopped_ns;     /* since the epoch, if it was cut */
    ARRAY(uint16_t) threads; /* by slot */
};

struct trace_rows {
    struct database *database; /* without one, the events are only collected */
    struct trace_index index;
    message_ends ends;
    ARRAY(struct traced_process) processes; /* those that are finished, by ID */

    /* Of the next process. Times are since the epoch on its own clock, and threads are slots. */
    size_t id;
    struct traced_process current;
    ARRAY(struct trace_event) events;
    size_t first_end;
};

void trace_rows_add(struct trace_rows *rows, const struct trace_event *event);

/* The result belongs in `processes`. */
struct traced_process trace_rows_end_process(struct trace_rows *rows,
                                             const thread_numbers *threads);
void trace_rows_skip_process(struct trace_rows *rows);

/* After the job's clocks are aligned. It frees all that `rows` holds. */
void trace_rows_finish(struct trace_rows *rows, const struct mpi_job *job);

#endif

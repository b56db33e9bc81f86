/* A worker of the merge. It reads a batch into contexts of its own, is told the run's numbers for
 * them, and then makes the batch's rows. So the leader never touches a cost.
 *
 * An order has a struct order_head, the renumbering of the last batch if there was one, and the
 * next batch. The answer has, of the next batch, a struct batch_report and its contexts; and of the
 * last, each readable process's digest, and then the rows. */
#ifndef HOOKLINE_MERGE_WORKER_H
#define HOOKLINE_MERGE_WORKER_H

#include "merge/batch.h"
#include "merge/channel.h"
#include "merge/read_process.h"

struct order_head {
    size_t first_id; /* of the last batch's processes */
    size_t span_limit;
    bool without_source;
};

struct batch_report {
    ARRAY(bool) is_readable; /* by member */
    bool met_damage;
};

struct held_process {
    struct read_process read;
    struct trace_rows events;
    bool is_readable;
};

/* A zeroed one is ready. */
struct worker {
    bool has_descriptors; /* the leader's, of the records */
    struct ending_reader endings;
    struct batch batch;
    struct contexts contexts;
    struct held_process *processes; /* by member */
};

/* Returns false if the renumbering is not for what it has read. */
bool worker_answer(struct worker *worker, struct parcel *order, struct parcel *answer);
void worker_free(struct worker *worker);

/* Answers until the channel ends. */
void worker_serve(struct channel *channel);

void batch_report_pass(struct batch_report *report, struct parcel *parcel);

#endif

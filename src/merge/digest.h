/* What the parts of a profile that span all processes need of one: its ending, its place in a hang,
 * and its MPI calls. */
#ifndef HOOKLINE_MERGE_DIGEST_H
#define HOOKLINE_MERGE_DIGEST_H

#include "analysis/mpi_job.h"
#include "merge/contexts.h"
#include "merge/ending_rows.h"
#include "merge/parcel.h"
#include "merge/trace_rows.h"

struct digest {
    struct process_ending ending;
    struct mpi_process mpi;
    struct traced_process trace;
};

/* All that a merge holds until the last process is in. */
struct gathering {
    struct database *database;
    struct contexts *contexts;
    struct ending_writer endings;
    struct mpi_job job;
    struct trace_rows trace;
    size_t process_count;
};

void digest_pass(struct digest *digest, struct parcel *parcel);

/* Takes over the digest, which is of the next process. */
void digest_gather(struct gathering *gathering, struct digest *digest, int rank, const char *node);

void digest_free(struct digest *digest);

#endif

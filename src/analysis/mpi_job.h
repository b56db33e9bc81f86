/* What the search for waits needs of all ranks at once. The merge gathers it process by process. */
#ifndef HOOKLINE_ANALYSIS_MPI_JOB_H
#define HOOKLINE_ANALYSIS_MPI_JOB_H

#include "analysis/sightings.h"
#include "analysis/wait_sums.h"
#include "format/mpi.h"

struct site_time {
    uint32_t context;
    uint64_t span_ns;
};

/* A thread that has called MPI. Every index in its spans is valid. */
struct mpi_caller {
    uint16_t thread;
    unsigned level;
    bool ends_in_call; /* its last span had not ended when it was last seen */
    uint64_t busy_ns;  /* in calls, between MPI's start and end */
    ARRAY(struct mpi_span) spans;
    ARRAY(uint32_t) partners;
    ARRAY(struct site_time) sites;
    sightings seen;
};

struct mpi_process {
    size_t id;
    int rank;
    uint32_t node;
    bool is_present;
    struct mpi_item item;
    uint64_t window_ns;
    ARRAY(struct mpi_caller) callers;
    ARRAY(struct mpi_peer) peers; /* until they are written */
    ARRAY(uint64_t) groups;
    ARRAY(struct mpi_meeting) meetings;

    /* The results. The offset is its clock less that of the first rank. */
    int64_t clock_offset_ns;
    uint64_t clock_error_ns;
    uint64_t unjudged_ns;
    struct wait_sums waits;
};

/* A zeroed one is empty. */
struct mpi_job {
    ARRAY(struct mpi_process) processes; /* ranks in order */
    struct text_numbering nodes;
    unsigned level; /* of the instants at which waits were looked for */
};

/* A rank's own timelines are comparable with the others' only if MPI knew it by that rank. */
static inline bool mpi_process_is_rank(const struct mpi_process *process)
{
    return process->rank >= 0 && process->rank == process->item.world_rank &&
           process->item.world_size > 0;
}

void mpi_process_free(struct mpi_process *process);
void mpi_job_free(struct mpi_job *job);

/* thinning.c. In a large job, a process keeps only its share of the spans that memory allows. */
size_t mpi_job_span_limit(size_t process_count);
void mpi_process_thin(struct mpi_process *process, size_t span_limit);

/* clock_offsets.c. It also moves all spans and sightings onto the first rank's clock. */
void mpi_job_align_clocks(struct mpi_job *job);

/* mpi_waits.c, after that. */
void mpi_job_find_waits(struct mpi_job *job);

#endif

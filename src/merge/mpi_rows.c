#include "merge/mpi_rows.h"

#include "format/process.h"

void mpi_rows_write_peers(struct database *database, struct mpi_process *process, size_t id)
{
    if (process->peers.count)
        DATABASE_INSERT(database, "mpi_peers", NUMBER(id), PACKED(&process->peers));
    free(process->peers.items);
    process->peers = (__typeof__(process->peers)){0};
}

void mpi_rows_add(struct mpi_job *job, struct mpi_process *process, const char *node)
{
    process->node = text_number(&job->nodes, node);
    ARRAY_PUSH(&job->processes, *process);
}

/* The main thread stands for the rank, unless it leaves MPI to others. */
static uint64_t useful_ns(const struct mpi_process *process)
{
    uint64_t busy_ns = 0;
    ARRAY_EACH (caller, &process->callers) {
        if (caller->thread == 0 && caller->busy_ns)
            return saturating_difference(process->window_ns, caller->busy_ns);
        busy_ns = caller->busy_ns > busy_ns ? caller->busy_ns : busy_ns;
    }
    return saturating_difference(process->window_ns, busy_ns);
}

void mpi_rows_write(struct mpi_job *job, struct database *database)
{
    mpi_job_align_clocks(job);
    mpi_job_find_waits(job);
    ARRAY_EACH (process, &job->processes) {
        DATABASE_INSERT(database, "mpi", NUMBER(process->id), NUMBER(process->item.flags),
                        NUMBER(process->item.world_size), NUMBER(process->window_ns),
                        NUMBER(useful_ns(process)), NUMBER(process->unjudged_ns),
                        NUMBER(process->clock_offset_ns), NUMBER(process->clock_error_ns),
                        NUMBER(1ULL << job->level));
        if (process->waits.waits.count)
            DATABASE_INSERT(database, "waits", NUMBER(process->id), PACKED(&process->waits.waits));
    }
}

#include "analysis/mpi_job.h"

void mpi_process_free(struct mpi_process *process)
{
    ARRAY_EACH (caller, &process->callers) {
        free(caller->spans.items);
        free(caller->partners.items);
        free(caller->sites.items);
        free(caller->seen.items);
    }
    free(process->callers.items);
    free(process->peers.items);
    free(process->groups.items);
    free(process->meetings.items);
    wait_sums_free(&process->waits);
}

void mpi_job_free(struct mpi_job *job)
{
    ARRAY_EACH (process, &job->processes)
        mpi_process_free(process);
    free(job->processes.items);
    text_numbering_free(&job->nodes);
}

/* An ending as text, the same in the job's log and in reports. It may come from a damaged file, so
 * any key may be absent. */
#ifndef HOOKLINE_VIEWS_TRACEBACK_H
#define HOOKLINE_VIEWS_TRACEBACK_H

#include "base/json.h"
#include "views/page.h"

enum traceback_detail {
    TRACEBACK_SHORT,        /* the thread that ended the process */
    TRACEBACK_WITH_THREADS, /* and a few of the others */
    TRACEBACK_WHOLE,
};

/* All that stands beneath the cause. `who` is such as "solver, rank 3 on node7". */
void traceback_print(struct page *page, const json_t *ending, const char *who,
                     enum traceback_detail detail);

/* Such as "MPI_Recv < exchange (halo.f90:52)", or NULL if there is no stack. The caller frees it.
 */
char *traceback_place(const json_t *ending);

/* The innermost frame of the user's own code, or NULL. */
const json_t *traceback_users_frame(const json_t *ending);

/* Such as ", with rank 1, tag 7", of the MPI call in progress; or empty. The caller frees it. */
char *traceback_mpi_partner(const json_t *place);

#endif

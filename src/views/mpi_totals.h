/* A selection's MPI figures as a whole. */
#ifndef HOOKLINE_VIEWS_MPI_TOTALS_H
#define HOOKLINE_VIEWS_MPI_TOTALS_H

#include "views/view.h"

struct mpi_totals {
    size_t rank_count; /* whose calls were recorded */
    uint32_t flags;
    uint64_t window_ns, useful_ns, unjudged_ns;
    /* The largest of any rank. */
    uint64_t longest_window_ns, most_useful_ns;
    uint64_t clock_offset_ns, clock_error_ns, instant_gap_ns;
};

struct mpi_totals mpi_totals_of(const struct selection *selection);

/* The POP metrics, or null. */
json_t *mpi_efficiency(const struct selection *selection);

/* The summary's line. */
void mpi_efficiency_print(struct page *page, const struct selection *selection);

#endif

#include "views/mpi_totals.h"

static void raise_to(uint64_t *largest, uint64_t value)
{
    *largest = value > *largest ? value : *largest;
}

struct mpi_totals mpi_totals_of(const struct selection *selection)
{
    struct mpi_totals totals = {0};
    ARRAY_EACH (process, &selection->processes) {
        const struct profile_mpi *mpi = &(*process)->mpi;
        totals.flags |= mpi->flags;
        if (!mpi->window_ns)
            continue;
        totals.rank_count++;
        totals.window_ns += mpi->window_ns;
        totals.useful_ns += mpi->useful_ns;
        totals.unjudged_ns += mpi->unjudged_ns;
        raise_to(&totals.longest_window_ns, mpi->window_ns);
        raise_to(&totals.most_useful_ns, mpi->useful_ns);
        raise_to(&totals.clock_offset_ns, mpi->clock_offset_ns < 0
                                              ? -(uint64_t)mpi->clock_offset_ns
                                              : (uint64_t)mpi->clock_offset_ns);
        raise_to(&totals.clock_error_ns, mpi->clock_error_ns);
        raise_to(&totals.instant_gap_ns, mpi->instant_gap_ns);
    }
    return totals;
}

json_t *mpi_efficiency(const struct selection *selection)
{
    struct mpi_totals totals = mpi_totals_of(selection);
    if (!totals.rank_count)
        return json_null();
    uint64_t mean_useful_ns = totals.useful_ns / totals.rank_count;
    json_t *efficiency = json_object();
    row_set_share(efficiency, "load_balance", mean_useful_ns, totals.most_useful_ns);
    row_set_share(efficiency, "communication_efficiency", totals.most_useful_ns,
                  totals.longest_window_ns);
    row_set_share(efficiency, "parallel_efficiency", mean_useful_ns, totals.longest_window_ns);
    return efficiency;
}

void mpi_efficiency_print(struct page *page, const struct selection *selection)
{
    json_t *efficiency = mpi_efficiency(selection);
    if (json_is_object(efficiency) && selection->processes.count > 1)
        page_say(page, STYLE_PLAIN,
                 "MPI      parallel efficiency %s = load balance %s x communication efficiency %s",
                 figure_percent(row_number(efficiency, "parallel_efficiency"), 1).text,
                 figure_percent(row_number(efficiency, "load_balance"), 1).text,
                 figure_percent(row_number(efficiency, "communication_efficiency"), 1).text);
    json_decref(efficiency);
}

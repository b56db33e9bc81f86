/* One thread's call sites: which function was called, from where, and in which region. */
#ifndef HOOKLINE_RUNTIME_MPI_SITES_H
#define HOOKLINE_RUNTIME_MPI_SITES_H

#include "arena/stream.h"
#include "runtime/mpi/function.h"

struct site_entry {
    uint64_t return_address;
    const struct mpi_function *function; /* NULL in a free entry */
    uint32_t region, index;
    struct mpi_site *site;  /* NULL inside a language binding */
    struct frame_step step; /* from there to its caller */
};

struct site_table {
    struct site_entry *entries;
    size_t count, mask;
    struct site_entry nowhere;
    bool full;
    struct stream stream;
};

bool sites_open(struct site_table *table, uint32_t slot);

/* The entry lasts until the next call. `caller` moves out of Fortran's or C++'s binding, to the
 * program's own call, and `outer_slot` is then set to where that call's return address lies. */
const struct site_entry *sites_find(struct site_table *table, const struct mpi_function *function,
                                    uint32_t region, struct call_site *caller,
                                    const uint64_t **outer_slot);

#endif

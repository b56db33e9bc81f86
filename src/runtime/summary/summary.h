/* Tables over all ranks, which a running program prints by a collective call. Each rank's keeper
 * saves its regions, and the table is made outside the program, so no MPI call is needed.
 * Not for signal handlers. */
#ifndef HOOKLINE_RUNTIME_SUMMARY_H
#define HOOKLINE_RUNTIME_SUMMARY_H

#include "link/protocol.h"

enum summary_occasion {
    SUMMARY_ON_REQUEST,
    SUMMARY_AT_EXIT, /* the Fortran runtime has closed its units */
};

/* Whether this process is recorded, and is not a rank's forked child. */
bool summary_is_possible(void);

/* Ranks' calls are matched by their order. Only rank 0 waits for the others. It leaves errno. */
void summary_print(enum summary_kind kind, enum summary_occasion occasion);

#endif

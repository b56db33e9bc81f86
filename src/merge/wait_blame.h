/* Splits a thread's exact waiting time at each site by whom it waited for, and by where that thread
 * was seen meanwhile. The split is an estimate from the timelines. */
#ifndef HOOKLINE_MERGE_WAIT_BLAME_H
#define HOOKLINE_MERGE_WAIT_BLAME_H

#include "merge/handovers.h"
#include "merge/translation.h"

struct blamed_site {
    uint32_t context;
    enum wait_reason reason;
    uint64_t ns;      /* 0 for a site that is to be left out */
    struct span open; /* the wait that no timeline has yet; empty if there is none */
};

/* `sites` are numbered as in the thread's timeline. */
void wait_blame_add(const struct translation *translation, const handovers *handovers,
                    const struct blamed_site *sites, size_t count);

#endif

/* Finding the process that is a rank of a running job. */
#ifndef HOOKLINE_LIVE_RANK_SEARCH_H
#define HOOKLINE_LIVE_RANK_SEARCH_H

#include "format/record.h"

struct rank_process {
    struct process_info info;
    int rank;
    char node[NODE_NAME_BYTES];
    bool is_here;
};

/* NO_RANK means the first that is held, or the only one. Returns NULL, or why there is none, as a
 * message that the caller frees. */
char *rank_search(const char *folder, int rank, struct rank_process *found);

#endif

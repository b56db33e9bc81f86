/* Reaching the keepers of a run that is in progress. */
#ifndef HOOKLINE_LIVE_RUNNING_H
#define HOOKLINE_LIVE_RUNNING_H

#include "link/session.h"
#include "store/orders.h"

struct running {
    char *folder;         /* as it was named: the run's, or that of a later launch inside it */
    char *session_folder; /* the one that holds the orders */
    struct session *session;
    bool has_keeper_here;
    ARRAY(char *) silent_nodes; /* that did not answer the last order in time */
};

/* Returns NULL, or why the run cannot be asked, as a message that the caller frees: it has ended,
 * or is another user's. Either way the caller closes it. */
char *running_open(struct running *running, const char *folder);
void running_close(struct running *running);

/* Waits until the keepers have carried out the order and saved their records, or until patience
 * runs out. Returns NULL, or a message as above. */
char *running_order(struct running *running, struct order order, uint64_t patience_ns);

#endif

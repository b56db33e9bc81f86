/* Reaching the keepers of a run that is in progress. */
#ifndef HOOKLINE_LIVE_RUNNING_H
#define HOOKLINE_LIVE_RUNNING_H

#include "arch/clock.h"
#include "link/session.h"
#include "store/orders.h"
#include "store/record_reader.h"

/* Keepers look for orders more than once a second. */
#define RUNNING_PATIENCE_NS (2 * NS_PER_S)

struct running {
    char *folder;         /* as it was named: the run's, or that of a later launch inside it */
    char *session_folder; /* the one that holds the orders */
    struct session *session;
    bool has_keeper_here;
    bool has_ordered;
    ARRAY(char *) silent_nodes; /* that did not answer the last order in time */
};

/* Returns NULL, or why the run cannot be asked, as a message that the caller frees: it has ended,
 * or is another user's. Either way the caller closes it. */
char *running_open(struct running *running, const char *folder);
void running_close(struct running *running);

/* Waits until the keepers have carried out the order and saved their records, or until patience
 * runs out. Returns NULL, or a message as above. */
char *running_order(struct running *running, struct order order, uint64_t patience_ns);

/* Whether the node saved its records for the last order. */
bool running_answered(const struct running *running, const char *node);

/* Whether the run's own folder was named, which stands for its later launches too. */
bool running_is_whole_session(const struct running *running);

record_files running_records(const struct running *running);

/* Whether the last record of any other node still has a running process. */
bool running_has_other_nodes(struct running *running);

#endif

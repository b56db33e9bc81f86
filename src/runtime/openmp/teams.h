/* Who started the parallel region that a thread works for. */
#ifndef HOOKLINE_RUNTIME_TEAMS_H
#define HOOKLINE_RUNTIME_TEAMS_H

#include "unwind/unwind.h"

enum { TEAM_NESTING_LIMIT = 8 };

/* It lies in its starter's slot, which is never unmapped: an idle worker may still point at it. */
struct team {
    struct call_site site;
    uint64_t started_ticks; /* of its starter's last region event before it */
    struct team *outer;     /* that its starter works for */
    uint32_t starter_slot;
    bool open;
};

/* Only the starting thread writes them. */
struct teams {
    uint32_t depth;
    struct team started[TEAM_NESTING_LIMIT];
};

/* NULL unless another thread started what this one works on. It is safe in a signal handler. */
const struct team *team_of_thread(void);

/* In a forked child, whose threads are gone. */
void teams_forget(void);

#endif

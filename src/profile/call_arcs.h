/* Who called whom how often, in a program built with -pg or -finstrument-functions. */
#ifndef HOOKLINE_PROFILE_CALL_ARCS_H
#define HOOKLINE_PROFILE_CALL_ARCS_H

#include "profile/selection.h"

/* One for each pair of addresses, so a pair of functions may have several. */
struct call_arc {
    uint32_t caller;         /* the function whose code holds the call, or NONE */
    uint32_t inlined_caller; /* the innermost function that is inlined there, or else `caller` */
    uint32_t callee;
    uint32_t caller_module, callee_module; /* the first is NONE if `caller` is */
    enum call_source source;
    uint64_t caller_address, callee_address; /* link-time, inside the two functions */
    uint64_t count;
};

struct call_arcs {
    ARRAY(struct call_arc) arcs;
    uint64_t lost_calls; /* of unknown callees: if there are any, counts may be too low */
    bool has_source[CALL_SOURCE_COUNT];
};

/* Summed over the chosen ranks and threads. A function that both sources counted has only the arcs
 * of CALLS_FROM_HOOKS. call_arcs_free must follow. */
struct call_arcs call_arcs_of(const struct selection *selection);
void call_arcs_free(struct call_arcs *arcs);

/* By function: whether it is inlined in one that was counted. The caller frees it. */
bool *call_arcs_inlined(const struct profile *profile);

/* Of one process, as stored. The caller frees them. Damage gives none, and sets `costs_damaged`. */
struct stored_arc *profile_arcs(struct profile *profile, const struct profile_process *process,
                                size_t *count);

#endif

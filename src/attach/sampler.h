/* Follows the threads of a process, and samples each in the way that does not disturb it. */
#ifndef HOOKLINE_ATTACH_SAMPLER_H
#define HOOKLINE_ATTACH_SAMPLER_H

#include "attach/recording.h"

struct sampler_plan {
    uint64_t length_ns;
    bool once;        /* each thread needs only one stack */
    uint64_t save_ns; /* how often `save` is called, if there is one */
    bool (*save)(void *context);
    void *context;
};

/* From now on SIGINT, SIGTERM and SIGHUP only end the sampling. */
void sampler_hold_signals(void);

/* It ends early with the process, or at such a signal. No thread is held afterwards. Returns NULL,
 * or a new string if it could not start. */
char *sampler_run(struct recording *recording, const struct sampler_plan *plan);

#endif

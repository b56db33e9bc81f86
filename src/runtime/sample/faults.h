/* Charges a thread's page faults to the samples that met one. All of it is safe in a signal
 * handler, and is for the sampled thread alone. */
#ifndef HOOKLINE_RUNTIME_FAULTS_H
#define HOOKLINE_RUNTIME_FAULTS_H

#include "arena/sample_tree.h"

struct fault_reading {
    uint64_t faults, peak_bytes;
};

struct faults {
    struct sample_tree sums;
    struct event_sum *unplaced;
    struct fault_reading placed; /* at the last sample that took faults */
    uint64_t seen;               /* at the last sample of any kind */
    bool since_release;          /* whether any were placed since memory was last given back */
};

void faults_open(struct faults *faults, uint32_t slot);
void faults_start(struct faults *faults);

/* `node` is the sample's leaf, and `system_ns` the time in the kernel that it stands for. */
void faults_sample(struct faults *faults, const ucontext_t *context, uint32_t node,
                   uint64_t system_ns);

/* Counts those since the last sample. */
void faults_settle(struct faults *faults);

#endif

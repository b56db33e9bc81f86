/* The job that the generated records describe. In each step, a rank exchanges halos with its
 * neighbours, computes one of the phases, and waits in MPI_Allreduce for the late rank, which
 * goes on to refine_mesh. A tick is a nanosecond since the start. */
#ifndef HOOKLINE_BENCH_MODEL_H
#define HOOKLINE_BENCH_MODEL_H

#include "arch/clock.h"
#include "body.h"
#include "format/frame.h"
#include "model_solver.h"

enum { STEP_COUNT = 600, PHASE_COUNT = 8 };

#define START_EPOCH_NS (1750000000 * NS_PER_S)
#define INIT_NS (500 * NS_PER_MS)
#define STEP_NS (100 * NS_PER_MS)
#define EXCHANGE_NS (2 * NS_PER_MS)
#define LATE_ARRIVAL_NS (99 * NS_PER_MS)
#define LOOP_END_NS (INIT_NS + STEP_COUNT * STEP_NS)
#define RUN_NS (LOOP_END_NS + 10 * NS_PER_MS)
#define SAMPLE_PERIOD_NS (5 * NS_PER_MS)

enum { SITE_INIT = 1, SITE_FINALIZE, FIRST_PHASE_SITE };
#define EXCHANGE_SITE(phase) (FIRST_PHASE_SITE + 2 * (phase))
#define REDUCE_SITE(phase) (EXCHANGE_SITE(phase) + 1)

enum { LOOP_REGION = REGION_DROPPED + 1 };
#define PHASE_REGION(phase) (LOOP_REGION + 1 + (phase))

enum { MODULE_SOLVER, MODULE_LIBC, MODULE_COUNT };

struct model {
    int rank_count, late_rank;
    unsigned level; /* of the timelines */
    const char *paths[MODULE_COUNT];
    uintptr_t bases[MODULE_COUNT];
    struct module_identity identities[MODULE_COUNT];
};

struct rank {
    const struct model *model;
    int number;
    uint64_t work_ns[PHASE_COUNT]; /* in one step, without refine_mesh */
    byte_array body;
};

void model_find_modules(struct model *model);
struct rank model_rank(const struct model *model, int number);

/* The same for the same arguments, and below `limit`. */
uint64_t model_draw(const struct rank *rank, uint64_t subject, uint64_t limit);

uint64_t model_frame(const struct model *model, model_routine *routine, unsigned offset);
uint64_t model_libc_frame(const struct model *model, const char *function);

/* When the rank enters MPI_Allreduce, since the start of its step. */
uint64_t model_arrival_ns(const struct rank *rank, unsigned phase);

/* The first instant of a timeline after `ticks`, as ticks. */
uint64_t model_next_instant(const struct model *model, uint64_t ticks);

void mpi_streams_add(struct rank *rank);
void rank_streams_add(struct rank *rank);

#endif

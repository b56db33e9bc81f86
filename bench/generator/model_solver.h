/* Code that never runs. The generated stacks point into it, so that the merge has real symbols and
 * debug information to read. */
#ifndef HOOKLINE_BENCH_MODEL_SOLVER_H
#define HOOKLINE_BENCH_MODEL_SOLVER_H

enum { KERNEL_COUNT = 256, ROUTINE_BYTES = 64 /* at least */ };

typedef void model_routine(double *field);

extern model_routine *const model_kernels[KERNEL_COUNT];
model_routine solver_main, advance, exchange_halo, refine_mesh, write_restart;

#endif

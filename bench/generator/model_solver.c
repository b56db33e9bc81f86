#include "model_solver.h"

#define ROUTINE(name)                                                                              \
    void name(double *field)                                                                       \
    {                                                                                              \
        for (int i = 1; i < 99; i++)                                                               \
            field[i] += field[i - 1] * field[i + 1];                                               \
    }
#define ADDRESS(name) name,

#define FOUR(each, stem) each(stem##0) each(stem##1) each(stem##2) each(stem##3)
#define SIXTEEN(each, stem)                                                                        \
    FOUR(each, stem##0) FOUR(each, stem##1) FOUR(each, stem##2) FOUR(each, stem##3)
#define FAMILY(each, stem)                                                                         \
    SIXTEEN(each, stem##0) SIXTEEN(each, stem##1) SIXTEEN(each, stem##2) SIXTEEN(each, stem##3)
#define KERNELS(each)                                                                              \
    FAMILY(each, flux_) FAMILY(each, smooth_) FAMILY(each, limit_) FAMILY(each, source_)

ROUTINE(solver_main)
ROUTINE(advance)
ROUTINE(exchange_halo)
ROUTINE(refine_mesh)
ROUTINE(write_restart)
KERNELS(ROUTINE)

model_routine *const model_kernels[KERNEL_COUNT] = {KERNELS(ADDRESS)};

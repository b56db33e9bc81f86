#include "arena/mpi_frames.h"

#include <string.h>

void mpi_frames_fold(struct call_stack *stack, struct unwinder *unwinder,
                     const struct mpi_position *position)
{
    if (!position->site)
        return;
    uint64_t caller = unwind_frame_at(unwinder, position->return_address - 1);
    uint64_t call = frame_make(FRAME_MODULE_MPI, position->site);
    uint32_t outer = 0;
    while (outer < stack->depth && stack->frames[outer] != caller)
        outer++;
    if (outer == stack->depth && !stack->whole) {
        stack->frames[0] = call;
        stack->frames[1] = caller;
        stack->depth = 2;
    }
    /* A whole stack without the caller: an error handler has left the call by a jump. */
    if (outer >= stack->depth || outer == 0 || stack->frames[outer] != caller)
        return;
    /* What MPI calls back, such as a reduction, is the program's own work. */
    uint32_t inner = outer - 1;
    while (inner > 0 && frame_module(stack->frames[inner - 1]) != frame_module(caller))
        inner--;
    stack->frames[inner] = call;
    memmove(stack->frames + inner + 1, stack->frames + outer,
            (stack->depth - outer) * sizeof *stack->frames);
    stack->depth -= outer - inner - 1;
}

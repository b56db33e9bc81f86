/* Functions with each shape of frame that compilers make. Each calls `next` when it is set up. */
#ifndef HOOKLINE_TESTS_UNWIND_SHAPES_H
#define HOOKLINE_TESTS_UNWIND_SHAPES_H

#include "harness.h"

#define UNUSED __attribute__((unused))

typedef void continuation(void);

static inline void keep(const volatile void *memory)
{
    __asm__ volatile("" : : "r"(memory) : "memory");
}

/* Its size is not known at compile time, so its rule starts from the frame pointer. */
static UNUSED FRAME void variable_frame(unsigned bytes, continuation *next)
{
    NOTE_CALLER();
    char array[bytes];
    keep(array);
    next();
    keep(array);
}

/* For x86-64, GCC describes this with DWARF expressions, as it does vectorised Fortran. */
static UNUSED FRAME void realigned_frame(unsigned bytes, continuation *next)
{
    NOTE_CALLER();
    _Alignas(64) char aligned[128];
    char array[bytes];
    keep(aligned);
    keep(array);
    variable_frame(bytes, next);
    keep(array);
}

static UNUSED FRAME void large_frame(unsigned bytes, continuation *next)
{
    NOTE_CALLER();
    char array[300000];
    keep(array);
    realigned_frame(bytes, next);
    keep(array);
}

static inline void call_through_shapes(continuation *next)
{
    large_frame(4000, next);
}

#endif

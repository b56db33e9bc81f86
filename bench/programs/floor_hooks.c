/* The least that a region library could do, callable from Fortran: nothing, or read the clock. */
#include "cycle_counter.h"

#include <stddef.h>

void empty_hook_(const char *name, size_t length)
{
    (void)name;
    (void)length;
}

void counter_hook_(const char *name, size_t length)
{
    (void)name;
    (void)length;
    volatile uint64_t ticks = cycle_counter();
    (void)ticks;
}

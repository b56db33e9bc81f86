/* The least that a region library could do: nothing, or read the clock. */
#include "cycle_counter.h"

#include <stddef.h>

void empty_hook_(const char *name, size_t length)
{
    (void)name;
    (void)length;
}

void __cyg_profile_func_enter(void *function, void *return_address)
{
    (void)function;
    (void)return_address;
    volatile uint64_t ticks = cycle_counter();
    (void)ticks;
}

void __cyg_profile_func_exit(void *function, void *return_address)
    __attribute__((alias("__cyg_profile_func_enter")));

void counter_hook_(const char *name, size_t length)
{
    (void)name;
    (void)length;
    volatile uint64_t ticks = cycle_counter();
    (void)ticks;
}

/* A library with hooks of its own. */
#include <stdio.h>

void __cyg_profile_func_enter(void *function, void *return_address)
{
    puts(function && return_address ? "in" : "no addresses");
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    puts(function && return_address ? "out" : "no addresses");
}

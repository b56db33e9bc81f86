#include "untabled.h"

#define KEPT __attribute__((noinline))

static KEPT void inner(unsigned levels, void (*note)(const void *), continuation *next)
{
    note(__builtin_return_address(0));
    if (levels == 0)
        next();
    else
        UNTABLED(levels - 1, note, next);
    keep(NULL);
}

KEPT void UNTABLED(unsigned levels, void (*note)(const void *), continuation *next)
{
    char array[200];
    note(__builtin_return_address(0));
    keep(array);
    inner(levels, note, next);
    keep(array);
}

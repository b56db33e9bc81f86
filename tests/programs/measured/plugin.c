/* A library whose one function is called -DWORK=name. */
#include "spin.h"

#ifndef WORK
#define WORK work
#endif

PHASE(WORK, 0.2)

void enter(void);

void enter(void)
{
    WORK();
    fflush(stdout);
}

/* Running a compiler on instrumented copies of its sources. */
#ifndef HOOKLINE_INSTRUMENT_WRAPPER_H
#define HOOKLINE_INSTRUMENT_WRAPPER_H

#include "instrument/styles.h"

/* Returns the compiler's exit status or dies of its signal; -1 after a complaint of its own. */
int wrapper_compile(char **words, const struct style *style);

#endif

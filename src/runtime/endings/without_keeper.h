/* What a process does itself when its keeper is lost. All of it is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_WITHOUT_KEEPER_H
#define HOOKLINE_RUNTIME_WITHOUT_KEEPER_H

#include "format/ending.h"

/* Waits that long at most; the writing then goes on without us. */
void own_record_write(uint64_t patience_ns);

/* On standard error: the cause, the stack as offsets in modules, and the open regions. */
void own_traceback_print(const struct ending_item *ending);

/* The same, if the keeper would have printed one. */
void own_traceback_print_if_due(const struct ending_item *ending);

#endif

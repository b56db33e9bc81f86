/* Pipes through which another process writes to our standard output and error. Handing over the
 * streams themselves would keep them open past our death, which changes the exit status under
 * MPICH's launcher. Not for signal handlers. */
#ifndef HOOKLINE_RUNTIME_RELAY_H
#define HOOKLINE_RUNTIME_RELAY_H

#include <stdbool.h>
#include <stdint.h>

enum { RELAY_STREAMS = 2 }; /* output, then error */

struct relay {
    int inlets[RELAY_STREAMS], outlets[RELAY_STREAMS];
};

/* relay_close must follow, also after a failure. */
bool relay_open(struct relay *relay);

/* Copies until the other process has closed the inlets. Returns whether anything came. */
bool relay_copy(struct relay *relay, uint64_t patience_ns);

void relay_close(struct relay *relay);

#endif

/* Checks the list of --counters before the command starts. */
#ifndef HOOKLINE_RUN_COUNTERS_H
#define HOOKLINE_RUN_COUNTERS_H

/* Tries each counter, and leaves the list in the environment as the runtime reads it. Returns NULL,
 * or a problem, which the caller frees. */
char *counters_resolve(const char *text);

#endif

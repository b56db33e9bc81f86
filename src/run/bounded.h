/* Runs work on files that the job waits for, and gives up if a file system holds it up. */
#ifndef HOOKLINE_RUN_BOUNDED_H
#define HOOKLINE_RUN_BOUNDED_H

#include <stdbool.h>

/* The work runs in a child, which gets the signals that are sent to us. Returns false if it was
 * given up, or could not start. */
bool bounded_run(int (*work)(void *), void *argument);

#endif

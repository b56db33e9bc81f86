/* The process that a keeper starts when a job has stalled. It has all nodes save their ranks, and
 * tells its standard output, which is the job's log, what they wait for. */
#ifndef HOOKLINE_CLI_WATCHDOG_H
#define HOOKLINE_CLI_WATCHDOG_H

int watchdog_main(int argument_count, char **arguments);

#endif

#ifndef HOOKLINE_CLI_REPORT_H
#define HOOKLINE_CLI_REPORT_H

/* Merges a run that has just ended, and prints its summary on standard error. */
void report_just_recorded(const char *folder, const char *name);

#endif

/* Sampling a process that was started without Hookline. */
#ifndef HOOKLINE_ATTACH_ATTACH_H
#define HOOKLINE_ATTACH_ATTACH_H

#include "link/settings.h"

/* The process ID that a word spells, or 0. */
int attach_parse_pid(const char *word);

/* Samples for so long, and saves a run. Returns its folder as the user would type it, in `name`,
 * and as a path; the caller frees both. After a failure it has complained, and returns NULL. */
char *attach_record(int pid, uint64_t length_ns, const struct settings *settings, char **name);

/* Prints where each thread is now. After a failure it has complained, and returns false. */
bool attach_print_stacks(int pid, bool as_json);

#endif

/* From what the user typed as RUN to an open profile. Each function says what went wrong. */
#ifndef HOOKLINE_CLI_RUN_LOOKUP_H
#define HOOKLINE_CLI_RUN_LOOKUP_H

#include "live/running.h"
#include "profile/profile.h"
#include "store/record_reader.h"

/* The one word that may name a run, or else the newest run here. Returns a new string, or NULL. */
char *run_lookup(char **words, const char *command_name);

/* The same for a run that must be in progress. After success, running_close must follow. */
bool run_lookup_running(struct running *running, char **words, const char *command_name);

bool run_is_folder(const char *path);

/* Complains, and returns false, if writing to the path would destroy the open profile. */
bool run_survives_output(const struct profile *profile, const char *path);

bool run_has_unmerged_record(const struct profile *profile, const record_files *files);

/* Merges first if the folder has records that its profile lacks. profile_close must follow. */
bool run_open(struct profile *profile, const char *run);

/* The same, after the keepers of a run in progress have saved what they have. */
bool run_open_fresh(struct profile *profile, const char *run);

#endif

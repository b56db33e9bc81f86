/* From a run folder's records to its profile.db. */
#ifndef HOOKLINE_MERGE_MERGE_H
#define HOOKLINE_MERGE_MERGE_H

#include "profile/profile.h"

/* The first still leaves source and machine code out of a run that was recorded so. */
enum merge_extent { MERGE_ALL, MERGE_WITHOUT_SOURCE };

/* Replaces the file at `path` only once the new one is whole. A damaged record is no failure: the
 * profile says what is missing. Returns NULL, or why it could not write, which the caller frees. */
char *merge_run(const char *folder, const char *path, enum merge_extent extent);

/* The same for a profile that only Hookline will read. */
char *merge_run_without_views(const char *folder, const char *path, enum merge_extent extent);

/* Replaces the file of a profile that has no SQL views by a copy that has. It needs neither records
 * nor programs. Returns as merge_run does. */
char *merge_add_views(const struct profile *profile);

#endif

/* From a run folder's records to its profile.db. */
#ifndef HOOKLINE_MERGE_MERGE_H
#define HOOKLINE_MERGE_MERGE_H

/* Replaces the file at `path` only once the new one is whole. A damaged record is no failure: the
 * profile says what is missing. Returns NULL, or why it could not write, which the caller frees. */
char *merge_run(const char *folder, const char *path);

#endif

/* From a run folder's records to its profile.db. */
#ifndef HOOKLINE_MERGE_MERGE_H
#define HOOKLINE_MERGE_MERGE_H

#include "merge/crew.h"
#include "profile/profile.h"

/* The first still leaves source and machine code out of a run that was recorded so. */
enum merge_extent { MERGE_ALL, MERGE_WITHOUT_SOURCE };

struct merge_turnout {
    size_t workers; /* 0 if the merge had no need of any */
    size_t lost;    /* of those; the leader did their part */
};

/* A zeroed one uses as many of this node's cores as pay off. No field changes the result. */
struct merge_help {
    size_t jobs; /* the number of workers, or 0 */
    struct crew *crew;
    struct merge_turnout *turnout; /* filled in, unless it is NULL */
};

/* Replaces the file at `path` only once the new one is whole. A damaged record is no failure: the
 * profile says what is missing. Returns NULL, or why it could not write, which the caller frees. */
char *merge_run(const char *folder, const char *path, enum merge_extent extent);
char *merge_run_with(const char *folder, const char *path, enum merge_extent extent,
                     struct merge_help help);

/* The same for a profile that only Hookline will read. */
char *merge_run_without_views(const char *folder, const char *path, enum merge_extent extent);

/* Replaces the file of a profile that has no SQL views by a copy that has. It needs neither records
 * nor programs. Returns as merge_run does. */
char *merge_add_views(const struct profile *profile);

/* For a rank that does not lead: works until the leader has finished, or is lost. */
void merge_help_leader(struct crew *crew);

#endif

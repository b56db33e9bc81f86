/* Dr.Hook's profile of one process. Its parsers count lines and columns, so none may be added. */
#ifndef HOOKLINE_EXCHANGE_DRHOOK_H
#define HOOKLINE_EXCHANGE_DRHOOK_H

#include <stdio.h>

#include "base/numbering.h"
#include "format/drhook.h"
#include "profile/profile.h"
#include "store/image.h"

struct drhook_row {
    uint32_t name; /* in the profile's texts; with callers after a newline each, innermost first */
    uint32_t thread; /* from 1 */
    const char *file;
    uint64_t calls, self_ns, total_ns;
    uint64_t total_size, sized_calls, least_size, most_size;
    struct region_memory memory; /* its `told` fields include what the heap's record says */
};

struct drhook_profile {
    const char *program;
    int proc, procs, threads;
    uint64_t started_epoch_ns, wall_ns, paused_ns, overhead_ns;
    struct drhook_item settings;
    struct text_numbering texts;
    struct pair_numbering keys;
    ARRAY(struct drhook_row) rows;
};

/* The row of that name and thread, added if it is new. */
struct drhook_row *drhook_row(struct drhook_profile *profile, const char *name, uint32_t thread);

/* With `header_only`, what Dr.Hook repeats on standard error. No rows can be added afterwards. */
void drhook_print(FILE *out, struct drhook_profile *profile, bool header_only);

/* Returns false, with errno, if it cannot. */
bool drhook_save(struct drhook_profile *profile, const char *path);
bool drhook_save_memory(struct drhook_profile *profile, const char *path);
void drhook_free(struct drhook_profile *profile);

/* Parts that both profiles have. `tail` ends the routine's line. */
void drhook_print_times(FILE *out, const struct drhook_profile *profile);
void drhook_print_routine(FILE *out, const struct drhook_profile *profile,
                          const struct drhook_row *row, const char *tail);

/* drhook_memory.c. `row_of_node` holds each region node's row plus one, or 0. */
void drhook_add_memory(struct drhook_profile *profile, const struct image_owner *slot,
                       const uint32_t *row_of_node);
void drhook_print_memory(FILE *out, struct drhook_profile *profile);

/* drhook_sources.c. The image or the run must outlast the profile. */
void drhook_from_image(struct drhook_profile *profile, const struct image *image,
                       const struct drhook_item *settings);
void drhook_from_run(struct drhook_profile *profile, struct profile *run,
                     const struct profile_process *process);

/* Puts the proc in place of the first %d, or after the name; all else stays text. The caller frees
 * it. */
char *drhook_file_name(const char *pattern, int proc);

#endif

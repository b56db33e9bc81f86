/* The formats of `hookline export`, a file each. */
#ifndef HOOKLINE_EXCHANGE_EXPORTER_H
#define HOOKLINE_EXCHANGE_EXPORTER_H

#include "views/view.h"

struct exporter {
    const char *name;
    const char *help;
    bool needs_regions;
    uint32_t needs;      /* of enum profile_holding: what an imported run must have */
    bool takes_events;   /* in place of that, the first event of a run that has no times */
    bool splits_by_rank; /* takes --per-rank */
    /* If it fails, it has complained. */
    bool (*write)(const struct report *report, const char *path);
};

extern const struct exporter callgrind_exporter, drhook_exporter, folded_exporter, gmon_exporter,
    oft_exporter, otf2_exporter, perfetto_exporter, pprof_exporter;

/* The list ends with NULL. */
extern const struct exporter *const exporters[];

/* For the exporters themselves. */

typedef void export_printer(FILE *out, const void *content);

/* Writes a file whole or not at all; a device, a pipe and - for standard output are written as
 * they are. Complains if it cannot. */
bool export_file(const char *path, export_printer *print, const void *content);

/* Of errno. Returns false. */
bool export_complain(const char *path);

#endif

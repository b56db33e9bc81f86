#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/run_lookup.h"
#include "exchange/drhook.h"
#include "exchange/oft.h"
#include "views/notes.h"

enum { TO, OUTPUT, OPTION_COUNT };

static const struct option_text options[OPTION_COUNT] = {
    [TO] = {"to", 0, "FORMAT", "drhook, or oft for the Open FUSION Toolkit's summary"},
    [OUTPUT] = {"output", 'o', "PATH",
                "the folder for drhook; the file for oft, or - for standard output"},
};

static bool export_drhook(const struct report *report, const char *folder)
{
    bool saved = mkdir(folder, 0777) == 0 || errno == EEXIST;
    ARRAY_EACH (process, &report->selection.processes) {
        struct drhook_profile profile;
        drhook_from_run(&profile, report->selection.profile, *process);
        char *path = alloc_format("%s/drhook.prof.%d", folder, profile.proc);
        saved = saved && drhook_save(&profile, path);
        free(path);
        drhook_free(&profile);
    }
    return saved;
}

static bool export_oft(const struct report *report, const char *path)
{
    FILE *out = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (out)
        oft_print_summary(out, report);
    return out && (out == stdout || fclose(out) == 0);
}

static const struct format {
    const char *name;
    bool (*write)(const struct report *report, const char *path); /* false with errno */
} formats[] = {{"drhook", export_drhook}, {"oft", export_oft}};

static bool has_regions(const struct profile *profile)
{
    ARRAY_EACH (process, &profile->processes)
        if (process->rank != NO_RANK && process->flags & PROCESS_HAS_REGIONS)
            return true;
    return false;
}

static bool export_profile(struct profile *profile, const char *run, const struct format *format,
                           const char *path)
{
    if (!has_regions(profile)) {
        complain("%s has no regions, and the %s format holds nothing else; see hookline report",
                 run, format->name);
        return false;
    }
    const struct selection_request everything = {0};
    struct report report = {.profile = profile, .run_name = run};
    free(selection_make(&report.selection, profile, &everything));
    report.totals = selection_sum(&report.selection);
    json_t *notes = notes_gather(&report);
    struct page errors = page_open(stderr);
    notes_print(&errors, notes, true);
    json_decref(notes);
    bool written = format->write(&report, path);
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    free(report.selection.processes.items);
    return written;
}

static int export_main(char **words, const char *const *values)
{
    const struct format *format = formats;
    while (format < formats + COUNT_OF(formats) &&
           (!values[TO] || strcmp(values[TO], format->name) != 0))
        format++;
    if (format == formats + COUNT_OF(formats) || !values[OUTPUT]) {
        complain("export needs --to drhook or --to oft, and -o PATH; see hookline export --help");
        return STATUS_ERROR;
    }
    char *run = run_lookup(words, export_command.name);
    struct profile profile = {0};
    bool written =
        run && run_open(&profile, run) && export_profile(&profile, run, format, values[OUTPUT]);
    profile_close(&profile);
    free(run);
    return written ? 0 : STATUS_ERROR;
}

static const struct option_text *option_at(size_t index)
{
    return index < OPTION_COUNT ? &options[index] : NULL;
}

const struct command export_command = {
    .name = "export",
    .arguments = "[RUN] --to FORMAT -o PATH",
    .purpose = "write a run in another tool's format",
    .description =
        "Writes the regions of a run as Dr.Hook's files, one for each rank, or as the Open FUSION\n"
        "Toolkit's summary.",
    .examples = "  hookline export hookline-ifs-1 --to drhook -o profiles\n",
    .option = option_at,
    .error_status = STATUS_ERROR,
    .main = export_main,
};

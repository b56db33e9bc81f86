#include <errno.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "exchange/drhook.h"
#include "exchange/exporter.h"

static void keep_chosen_threads(struct drhook_profile *profile, const struct selection *selection)
{
    size_t kept = 0;
    ARRAY_EACH (row, &profile->rows)
        if (selection_has_thread(selection, row->thread - 1))
            profile->rows.items[kept++] = *row;
    profile->rows.count = kept;
}

static bool write_folder(const struct report *report, const char *folder)
{
    bool saved = mkdir(folder, 0777) == 0 || (errno == EEXIST && file_is_trusted(folder));
    ARRAY_EACH (process, &report->selection.processes) {
        struct drhook_profile profile;
        drhook_from_run(&profile, report->selection.profile, *process);
        keep_chosen_threads(&profile, &report->selection);
        char *path = alloc_format("%s/drhook.prof.%d", folder, profile.proc);
        saved = saved && drhook_save(&profile, path);
        free(path);
        drhook_free(&profile);
    }
    return saved || export_complain(folder);
}

const struct exporter drhook_exporter = {
    .name = "drhook",
    .help = "regions as Dr.Hook's files, one for each rank; PATH is a folder",
    .needs_regions = true,
    .needs = HOLDS_REGIONS,
    .write = write_folder};

#include "merge/merge.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/run_lookup.h"
#include "store/record_reader.h"
#include "store/run_folder.h"

static bool merge_folder(const char *run)
{
    record_files files = record_list(run);
    size_t record_count = files.count;
    record_list_free(&files);
    if (!record_count) {
        complain("%s has no records to merge; name a folder that hookline run made", run);
        return false;
    }
    char *path = alloc_format("%s/" PROFILE_FILE, run), *problem = merge_run(run, path);
    bool merged = !problem;
    if (merged)
        printf("Merged %zu record%s into %s\n", record_count, record_count == 1 ? "" : "s", path);
    else
        complain("cannot write %s: %s", path, problem);
    free(problem);
    free(path);
    return merged;
}

static int merge_main(char **words, const char *const *values)
{
    (void)values;
    char *run = run_lookup(words, merge_command.name);
    bool merged = run && merge_folder(run);
    free(run);
    return merged ? 0 : STATUS_ERROR;
}

const struct command merge_command = {
    .name = "merge",
    .arguments = "[RUN]",
    .purpose = "make a run's profile.db now, or again",
    .description =
        "Makes RUN/profile.db from the run's records, with names from the programs and libraries\n"
        "as they are now. `report` does this on first use. Do it yourself before a rebuild, or\n"
        "after installing debug information.",
    .examples = "  srun hookline run -o run1 ./solver && hookline merge run1\n",
    .error_status = STATUS_ERROR,
    .main = merge_main,
};

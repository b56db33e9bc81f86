#include "merge/merge.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/progress.h"
#include "merge/process_rows.h"
#include "store/outcome.h"
#include "store/run_folder.h"

static int count_later_launches(const char *folder)
{
    for (int count = 0;; count++) {
        char *launch = alloc_format(LATER_LAUNCH_FORMAT, folder, count + 2);
        bool exists = access(launch, F_OK) == 0;
        free(launch);
        if (!exists)
            return count;
    }
}

static void write_run(struct database *database, const char *folder, const record_files *files,
                      const struct cast *cast)
{
    uint64_t recorded_ns = cast->all_cpu_ns;
    uint64_t unlisted_count = cast->unlisted_count, unlisted_cpu_ns = cast->unlisted_cpu_ns;
    ARRAY_EACH (file, files) {
        DATABASE_INSERT(database, "records", TEXT(file_base_name(file->path)),
                        TEXT(file->header.node), NUMBER(file->header.checksum), NUMBER(file->bytes),
                        TEXT(file->damage));
        recorded_ns += file->header.unlisted_cpu_ns;
        unlisted_count += file->header.unlisted_count;
        unlisted_cpu_ns += file->header.unlisted_cpu_ns;
    }
    struct outcome outcome = {0};
    bool supervised = outcome_read(folder, &outcome);
    int later_launches = count_later_launches(folder);
    DATABASE_INSERT(database, "run", TEXT(HOOKLINE_VERSION), NUMBER(cast->expected_ranks),
                    NUMBER_IF(supervised && !outcome.signal, outcome.exit_code),
                    NUMBER_IF(outcome.signal, outcome.signal),
                    NUMBER_IF(supervised && !later_launches,
                              saturating_difference(outcome.cpu_ns, recorded_ns)),
                    NUMBER(unlisted_count), NUMBER(unlisted_cpu_ns), NUMBER(later_launches),
                    TEXT(outcome.problem));
    free(outcome.problem);
}

static void merge_records(struct database *database, const char *folder, record_files *files)
{
    record_places places = {0};
    ARRAY_EACH (file, files) {
        progress_show("reading records", (size_t)(file - files->items), files->count);
        record_index(file, &places);
    }
    struct cast cast = cast_choose(&places);
    struct contexts contexts = {0};
    size_t written = 0;
    ARRAY_EACH (member, &cast.members) {
        progress_show("merging processes", (size_t)(member - cast.members.items),
                      cast.members.count);
        written += process_rows_write(database, &contexts, member, written);
    }
    contexts_write(&contexts, database);
    write_run(database, folder, files, &cast);
    progress_end();
    contexts_free(&contexts);
    free(cast.members.items);
    free(places.items);
}

char *merge_run(const char *folder, const char *path)
{
    char *draft_path = file_draft_path(path);
    unlink(draft_path);
    struct database database;
    database_create(&database, draft_path);
    if (!database.problem) {
        record_files files = record_list(folder);
        merge_records(&database, folder, &files);
        record_list_free(&files);
    }
    char *problem = database_finish(&database);
    if (!problem && rename(draft_path, path) != 0)
        problem = alloc_text(strerror(errno));
    unlink(draft_path);
    free(draft_path);
    return problem;
}

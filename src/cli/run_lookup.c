#include "cli/run_lookup.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "merge/merge.h"
#include "store/record_reader.h"
#include "store/run_folder.h"

/* A job that has saved nothing for this long was killed, and is not waited for. */
#define LONGEST_SILENCE_NS (900 * NS_PER_S)

/* When the run in a folder began, or 0 if it holds none. */
static uint64_t run_started_ns(const char *folder)
{
    static const char *const marks[] = {RUN_ID_FILE, LAUNCH_ID_FILE, PROFILE_FILE};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct stat status;
        char *path = alloc_format("%s/%s", folder, marks[i]);
        bool found = stat(path, &status) == 0;
        free(path);
        if (found)
            return (uint64_t)status.st_mtim.tv_sec * NS_PER_S + (uint64_t)status.st_mtim.tv_nsec +
                   1;
    }
    return 0;
}

static char *newest_run(void)
{
    struct dirent **entries = NULL;
    int count = scandir(".", &entries, NULL, versionsort);
    char *newest = NULL;
    uint64_t newest_ns = 1;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        uint64_t started_ns =
            entries[i]->d_type == DT_REG || !strcmp(name, "..") ? 0 : run_started_ns(name);
        if (started_ns >= newest_ns && file_is_trusted(name)) {
            free(newest);
            newest = alloc_text(name);
            newest_ns = started_ns;
        }
        free(entries[i]);
    }
    free(entries);
    if (!newest)
        complain("there is no run in this folder; name one, or make one with hookline run");
    return newest;
}

char *run_lookup(char **words, const char *command_name)
{
    if (!words[0])
        return newest_run();
    if (words[1]) {
        complain("%s takes one run, but %s follows %s; see hookline %s --help", command_name,
                 words[1], words[0], command_name);
        return NULL;
    }
    if (access(words[0], R_OK) != 0) {
        complain("cannot open the run %s: %s; name a run folder or a " PROFILE_FILE, words[0],
                 strerror(errno));
        return NULL;
    }
    char *run = alloc_text(words[0]);
    for (size_t length = strlen(run); length > 1 && run[length - 1] == '/';)
        run[--length] = '\0';
    return run;
}

bool run_lookup_running(struct running *running, char **words, const char *command_name)
{
    char *run = run_lookup(words, command_name);
    if (!run)
        return false;
    char *problem = running_open(running, run);
    bool opened = !problem;
    if (problem) {
        complain("%s", problem);
        running_close(running);
    }
    free(problem);
    free(run);
    return opened;
}

bool run_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool run_survives_output(const struct profile *profile, const char *path)
{
    struct stat input, output;
    bool is_same = stat(sqlite3_db_filename(profile->database, "main"), &input) == 0 &&
                   stat(path, &output) == 0 && input.st_dev == output.st_dev &&
                   input.st_ino == output.st_ino;
    if (is_same)
        complain("%s is the profile that is being read; name another file with -o", path);
    return !is_same;
}

static bool is_whole(const struct record_file *listed)
{
    struct record_file file = *listed;
    record_places places = {0};
    record_index(&file, &places);
    ARRAY_EACH (place, &places) {
        struct image image;
        if (record_load(place, &image))
            image_free(&image);
    }
    record_release(&file);
    free(places.items);
    return !file.damage;
}

/* Judged by content, not by times, which a copy changes. A record that was removed or cut since is
 * no reason to merge again: the profile has more than it does, and names that may be gone now. */
bool run_has_unmerged_record(const struct profile *profile, const record_files *files)
{
    struct text_numbering names = {0};
    ARRAY_EACH (record, &profile->records)
        text_number(&names, record->name);
    bool found = names.texts.count != profile->records.count;
    for (size_t i = 0; i < files->count && !found; i++) {
        const struct record_file *file = &files->items[i];
        uint32_t index = text_number(&names, file_base_name(file->path));
        const struct profile_record *merged =
            index < profile->records.count ? &profile->records.items[index] : NULL;
        found = !merged || (!file->damage && (file->header.checksum != merged->checksum ||
                                              (merged->damage && is_whole(file))));
    }
    text_numbering_free(&names);
    return found;
}

static bool explain(enum profile_status status, const char *path)
{
    if (status == PROFILE_UNREADABLE)
        complain("cannot read %s: %s", path, strerror(errno));
    else if (status == PROFILE_TOO_NEW)
        complain("%s was written by a newer Hookline; use that one", path);
    else if (status == PROFILE_DAMAGED)
        complain("%s is not a Hookline profile, or is damaged; name the run's folder instead",
                 path);
    return status == PROFILE_OPENED;
}

/* For a folder that is read-only, full or another's. The file is gone as soon as it is open. */
static bool open_merged_elsewhere(struct profile *profile, const char *folder,
                                  const char *first_problem)
{
    const char *scratch = getenv("TMPDIR");
    char *place = alloc_format("%s/hookline-XXXXXX", scratch && *scratch ? scratch : P_tmpdir);
    char *path = mkdtemp(place) ? alloc_format("%s/" PROFILE_FILE, place) : NULL;
    char *problem = path ? merge_run_without_views(folder, path, MERGE_ALL) : NULL;
    bool opened = path && !problem && profile_open(profile, path) == PROFILE_OPENED;
    if (!opened)
        complain("cannot write %s/" PROFILE_FILE ": %s; make room, or set TMPDIR", folder,
                 first_problem);
    if (path)
        unlink(path);
    rmdir(place);
    free(problem);
    free(path);
    free(place);
    return opened;
}

static bool open_folder(struct profile *profile, const char *folder, const char *path)
{
    record_files files = record_list(folder);
    enum profile_status status = profile_open(profile, path);
    bool mergeable = files.count || (run_started_ns(folder) && access(path, F_OK) != 0);
    bool outdated = status == PROFILE_OPENED ? run_has_unmerged_record(profile, &files)
                                             : status != PROFILE_TOO_NEW && mergeable;
    record_list_free(&files);
    if (!outdated && !run_started_ns(folder)) {
        complain("%s holds no run; name a folder that hookline run made", folder);
        return false;
    }
    if (!outdated)
        return explain(status, path);
    profile_close(profile);
    /* Its owner chose which source files are read, and must not get to see ours. */
    char *problem = run_is_anothers(folder) ? alloc_text("the run is another user's")
                                            : merge_run(folder, path, MERGE_ALL);
    bool opened = problem ? open_merged_elsewhere(profile, folder, problem)
                          : explain(profile_open(profile, path), path);
    free(problem);
    return opened;
}

bool run_open(struct profile *profile, const char *run)
{
    if (!run_is_folder(run))
        return explain(profile_open(profile, run), run);
    char *path = alloc_format("%s/" PROFILE_FILE, run);
    bool opened = open_folder(profile, run, path);
    free(path);
    return opened;
}

/* A killed job leaves records like those of a running one. It is waited for only once. */
static bool any_node_may_answer(const struct running *running)
{
    order_list orders = orders_read(running->session_folder, 0);
    record_files files = running_records(running);
    bool found = false;
    for (size_t i = 0; i < files.count && !found; i++) {
        const struct record_header *header = &files.items[i].header;
        found = header->written_epoch_ns + LONGEST_SILENCE_NS > clock_ns(CLOCK_REALTIME) &&
                orders_answered(running->session_folder, header->node) >= orders.count;
    }
    record_list_free(&files);
    free(orders.items);
    return found;
}

static void mark_what_runs(struct profile *profile, const struct running *running)
{
    record_files files = running_records(running);
    ARRAY_EACH (file, &files)
        profile->job_goes_on |= !file->damage && !(file->header.flags & RECORD_FINAL) &&
                                running_answered(running, file->header.node);
    record_list_free(&files);
    uint32_t label = text_number(&profile->texts, "still running");
    ARRAY_EACH (process, &profile->processes) {
        process->still_runs =
            process->state == PROCESS_RUNNING && running_answered(running, process->node);
        if (process->still_runs)
            process->ending.label = profile->texts.texts.items[label];
    }
}

/* A run that cannot be asked is shown as it was saved, which its notes then say. */
bool run_open_fresh(struct profile *profile, const char *run)
{
    struct running running;
    char *problem = running_open(&running, run);
    if (!problem && (running.has_keeper_here || any_node_may_answer(&running)))
        problem = running_order(&running, (struct order){ORDER_SAVE, 0}, RUNNING_PATIENCE_NS);
    bool opened = run_open(profile, run);
    if (opened && running.has_ordered)
        mark_what_runs(profile, &running);
    free(problem);
    running_close(&running);
    return opened;
}

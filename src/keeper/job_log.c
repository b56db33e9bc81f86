/* Writing to a watched process's standard error, which is the job's log. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "keeper/keeper.h"
#include "link/launch.h"
#include "link/plumbing.h"
#include "link/proc.h"

enum { PATIENCE_MS = 200, ANCESTOR_LIMIT = 16 };

/* The descriptor shares its flags with the program, so it cannot be made non-blocking. But a pipe
 * that polls writable takes PIPE_BUF bytes at once. */
void job_log_write(int descriptor, const char *text)
{
    struct pollfd log = {descriptor, POLLOUT, 0};
    for (size_t left = strlen(text); left && poll(&log, 1, PATIENCE_MS) > 0;) {
        ssize_t written = write(descriptor, text, left < PIPE_BUF ? left : PIPE_BUF);
        if (written <= 0)
            return;
        text += written;
        left -= (size_t)written;
    }
}

void job_log_print(const struct watched *watched, const char *format, ...)
{
    if (!watched || watched->log_descriptor < 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = alloc_vformat(format, arguments);
    va_end(arguments);
    char *printable = text_printable(message), *line = alloc_format("hookline: %s\n", printable);
    job_log_write(watched->log_descriptor, line);
    free(line);
    free(printable);
    free(message);
}

const struct watched *job_log_any(const struct keeper *keeper)
{
    const struct watched *found = NULL;
    ARRAY_EACH (watched, &keeper->watched)
        if ((*watched)->log_descriptor >= 0 && (!found || !found->has_jobs_log))
            found = *watched;
    return found;
}

/* A shell's forked copies are not recorded, so the parent itself may be unknown. */
static const struct watched *find_ancestor(const struct keeper *keeper, int pid)
{
    const struct watched *ancestor = NULL;
    struct proc_status status = {.parent_pid = pid};
    for (int level = 0;
         level < ANCESTOR_LIMIT && !(ancestor = watched_find(keeper, status.parent_pid)); level++)
        if (keeper->watched.count == 1 || !proc_status(status.parent_pid, &status))
            break;
    return ancestor && ancestor->arena.header ? ancestor : NULL;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

struct standard_error {
    char path[32];
    struct stat status; /* zeroed if it cannot be seen */
};

static struct standard_error standard_error_of(int thread)
{
    struct standard_error found;
    snprintf(found.path, sizeof found.path, "/proc/%d/fd/%d", thread, STDERR_FILENO);
    if (!proc_identify_file(AT_FDCWD, found.path, &found.status))
        found.status = (struct stat){0};
    return found;
}

static bool has_as_log(int thread, const struct stat *log)
{
    struct standard_error theirs = standard_error_of(thread);
    return same_file(&theirs.status, log);
}

/* While a pipe of a rank that it has killed stays open, Hydra's proxy goes on to wait for the rank,
 * and adds the SIGKILL to the job's exit status. Its own standard error leads to the same log. */
static void bypass_proxy(struct watched *watched)
{
    struct hydra_proxy proxy;
    if (!launch_find_hydra_proxy(watched->pid, &proxy) ||
        !has_as_log(proxy.child_pid, &watched->log))
        return;
    struct standard_error theirs = standard_error_of(proxy.pid);
    if (!S_ISFIFO(theirs.status.st_mode))
        return;
    int descriptor = open(theirs.path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    close(watched->log_descriptor);
    watched->log_descriptor = descriptor;
}

static void find_standing(const struct keeper *keeper, struct watched *watched)
{
    const struct process_info *info = &watched->arena.header->info;
    const struct watched *above = find_ancestor(keeper, info->parent_pid);
    char program[sizeof info->program] = "";
    if (above)
        memcpy(program, above->arena.header->info.program, sizeof program - 1);
    bool top = above ? plumbing_is_launcher(program) : !(info->flags & PROCESS_FORKED);
    watched->has_jobs_log =
        top || (above && above->has_jobs_log && same_file(&above->log, &watched->log));
    bool scripted = above && above->standing != STANDING_HELPER && plumbing_includes(program);
    watched->standing = top ? STANDING_PROGRAM : scripted ? STANDING_SCRIPTED : STANDING_HELPER;
}

void job_log_adopt(const struct keeper *keeper, struct watched *watched, int descriptor)
{
    if (watched->log_descriptor >= 0)
        close(watched->log_descriptor);
    watched->log_descriptor = descriptor;
    watched->log = (struct stat){0};
    if (proc_identify_file(descriptor, "", &watched->log) && S_ISFIFO(watched->log.st_mode) &&
        watched->arena.header->info.launch)
        bypass_proxy(watched);
    find_standing(keeper, watched);
}

/* A thread that is ending shows no descriptors either, but it has given up its memory before. */
static bool lives_on_without(int pid, const struct stat *log)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return errno != ENOENT;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(threads));) {
        int thread = (int)strtol(entry->d_name, NULL, 10);
        struct proc_status status;
        if (thread && has_as_log(thread, log))
            break;
        found = thread && proc_status(thread, &status) && status.resident_bytes;
    }
    closedir(threads);
    return found;
}

/* Once the program has let go of a pipe, so must we, or its reader would wait for the end. But we
 * still have to tell of a death. */
void job_log_follow(struct watched *watched)
{
    if (watched->log_descriptor < 0 || S_ISREG(watched->log.st_mode) ||
        has_as_log(watched->pid, &watched->log) || !lives_on_without(watched->pid, &watched->log))
        return;
    close(watched->log_descriptor);
    watched->log_descriptor = -1;
}

static const struct region_name *find_unbalanced(const struct image_owner *slot)
{
    const struct region_name *name;
    for (size_t i = 0; (name = image_item(slot, STREAM_REGION_NAMES, i)); i++)
        if ((name->missing_ends || name->stray_ends) && image_text(slot, name->text))
            return name;
    return NULL;
}

/* Under a supervisor the summary tells; otherwise the first rank speaks for all. */
void job_log_tell_unbalanced(struct keeper *keeper, const struct watched *watched)
{
    const struct process_info *info = &watched->arena.header->info;
    if (keeper->told_unbalanced || info->rank > 0 || !(info->flags & PROCESS_HAS_REGIONS) ||
        info->flags & PROCESS_TOLD_UNBALANCED ||
        (watched_supervised(keeper) && !keeper->settings.quiet))
        return;
    struct image image;
    watched_unpack(keeper, watched, info, &image);
    ARRAY_EACH (slot, &image.slots) {
        const struct region_name *name = keeper->told_unbalanced ? NULL : find_unbalanced(slot);
        if (!name)
            continue;
        job_log_print(watched, "unbalanced region '%s' %s; repaired", image_text(slot, name->text),
                      name->missing_ends ? "was not ended" : "was ended while not open");
        keeper->told_unbalanced = true;
    }
    image_free(&image);
}

/* Writing to a watched process's standard error, which is the job's log. */
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "keeper/keeper.h"
#include "store/image.h"

enum { PATIENCE_MS = 200 };

/* The descriptor shares its flags with the program, so it cannot be made non-blocking. But a pipe
 * that polls writable takes PIPE_BUF bytes at once. */
static void write_without_blocking(int descriptor, const char *text)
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
    if (watched->log_descriptor < 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = alloc_vformat(format, arguments);
    va_end(arguments);
    char *printable = text_printable(message), *line = alloc_format("hookline: %s\n", printable);
    write_without_blocking(watched->log_descriptor, line);
    free(line);
    free(printable);
    free(message);
}

/* Once the program has let go of a pipe, so must we, or its reader would wait for the end. */
void job_log_follow(struct watched *watched)
{
    char path[32];
    struct stat ours, theirs;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", watched->pid, STDERR_FILENO);
    if (watched->log_descriptor < 0 || fstat(watched->log_descriptor, &ours) != 0 ||
        S_ISREG(ours.st_mode) ||
        (stat(path, &theirs) == 0 && theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino))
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
        (watched_supervised(keeper) && !keeper->settings.quiet))
        return;
    size_t capacity = arena_used_bytes(&watched->arena);
    void *body = alloc_zeroed(capacity, 1);
    struct image image;
    image_unpack(&image, info, body, arena_snapshot(&watched->arena, body, capacity));
    ARRAY_EACH (slot, &image.slots) {
        const struct region_name *name = keeper->told_unbalanced ? NULL : find_unbalanced(slot);
        if (!name)
            continue;
        job_log_print(watched, "unbalanced region '%s' %s; repaired", image_text(slot, name->text),
                      name->missing_ends ? "was not ended" : "was ended while not open");
        keeper->told_unbalanced = true;
    }
    image_free(&image);
    free(body);
}

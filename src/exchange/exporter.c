#include "exchange/exporter.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

const struct exporter *const exporters[] = {&callgrind_exporter, &drhook_exporter, &folded_exporter,
                                            &gmon_exporter,      &oft_exporter,    &otf2_exporter,
                                            &perfetto_exporter,  &pprof_exporter,  NULL};

bool export_complain(const char *path)
{
    complain("cannot write %s: %s; choose another place with -o", path, strerror(errno));
    return false;
}

static bool write_in_place(const char *path, export_printer *print, const void *content)
{
    FILE *out = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!out)
        return false;
    print(out, content);
    bool written = !ferror(out);
    return out == stdout || (fclose(out) == 0 && written); /* main checks standard output */
}

static bool write_whole(const char *path, export_printer *print, const void *content)
{
    char *draft_path = file_draft_path(path);
    FILE *draft = fopen(draft_path, "wxe");
    if (draft)
        print(draft, content);
    bool written = draft && file_publish(draft, draft_path, path);
    free(draft_path);
    return written;
}

bool export_file(const char *path, export_printer *print, const void *content)
{
    if (strcmp(path, "-") != 0 && !file_is_trusted(path)) {
        if (errno != EPERM)
            return write_whole(path, print, content) || export_complain(path);
        complain("%s belongs to another user; choose another place with -o", path);
        return false;
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode)))
        return write_in_place(path, print, content) || export_complain(path);
    /* A rename would replace a link, and a file that is write-protected. */
    char *target = realpath(path, NULL);
    bool written =
        (!exists || access(path, W_OK) == 0) && write_whole(target ? target : path, print, content);
    free(target);
    return written || export_complain(path);
}

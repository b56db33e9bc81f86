#include "runtime/mpi/descriptions.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/trust.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"

/* Far more than any library's MPI_MAX_LIBRARY_VERSION_STRING. */
enum { VERSION_BYTES = 65536, COMPARED_VERSION_BYTES = 200, DESCRIPTION_BYTES = 4096 };

#define SPACING " \t\r"

static struct {
    struct mpi_interface interface;
    size_t source_offset, tag_offset;
} site_library;

/* Lines of KEY = VALUE. */
struct description {
    char lines[DESCRIPTION_BYTES];
    void *library;
    bool flawed;
};

struct arrival descriptions_read_status(const void *status)
{
    int64_t bytes = 0;
    int cancelled = 0;
    bool answered =
        LIBRARY_ASK(QUERY_STATUS_CANCELLED, status, &cancelled) &&
        LIBRARY_ASK(QUERY_STATUS_ELEMENTS, status, mpi_library.predefined[BYTE_TYPE], &bytes);
    const int *fields = status;
    return (struct arrival){answered && bytes > 0 ? (uint64_t)bytes : 0,
                            fields[site_library.source_offset / sizeof *fields],
                            fields[site_library.tag_offset / sizeof *fields], cancelled};
}

/* Copies the start of a line, without spacing at either end. */
static void copy_trimmed(char copy[COMPARED_VERSION_BYTES + 1], const char *line)
{
    size_t length = strcspn(line, "\r\n");
    length = length < COMPARED_VERSION_BYTES ? length : COMPARED_VERSION_BYTES;
    for (; length && strchr(SPACING, *line); length--)
        line++;
    while (length && strchr(SPACING, line[length - 1]))
        length--;
    memcpy(copy, line, length);
    copy[length] = '\0';
}

/* It lasts until the next call, and is empty if the key is absent. */
static const char *text_at(const struct description *description, const char *key)
{
    static char value[COMPARED_VERSION_BYTES + 1];
    *value = '\0';
    for (const char *line = description->lines; (line = strstr(line, key)); line++) {
        const char *rest = line + strlen(key) + strspn(line + strlen(key), SPACING);
        if (*rest == '=')
            copy_trimmed(value, rest + 1 + strspn(rest + 1, SPACING));
    }
    return value;
}

/* A number, or &SYMBOL. */
static word value_at(struct description *description, const char *key)
{
    const char *text = text_at(description, key);
    if (*text == '&') {
        word address = library_address_of(description->library, text + 1);
        description->flawed |= !address;
        return address;
    }
    char *end;
    long long number = strtoll(text, &end, 0);
    description->flawed |= end == text || *end;
    return (word)number;
}

static bool read_interface(struct description *from)
{
    word handle_bytes = value_at(from, "handle_bytes");
    word status_bytes = value_at(from, "status_bytes");
    site_library.source_offset = value_at(from, "source_offset");
    site_library.tag_offset = value_at(from, "tag_offset");
    site_library.interface = (struct mpi_interface){
        .handle_bytes = (uint8_t)handle_bytes,
        .status_bytes = (uint8_t)status_bytes,
        .any_source = (int)value_at(from, "MPI_ANY_SOURCE"),
        .no_process = (int)value_at(from, "MPI_PROC_NULL"),
        .in_place = value_at(from, "MPI_IN_PLACE"),
        .ignored_status = value_at(from, "MPI_STATUS_IGNORE"),
        .predefined = {[WORLD] = {NULL, value_at(from, "MPI_COMM_WORLD")},
                       [NULL_COMMUNICATOR] = {NULL, value_at(from, "MPI_COMM_NULL")},
                       [EMPTY_GROUP] = {NULL, value_at(from, "MPI_GROUP_EMPTY")},
                       [NO_OPERATION] = {NULL, value_at(from, "MPI_NO_OP")},
                       [BYTE_TYPE] = {NULL, value_at(from, "MPI_BYTE")}},
        .cartesian = (int)value_at(from, "MPI_CART"),
        .graph = (int)value_at(from, "MPI_GRAPH"),
        .thread_multiple = (int)value_at(from, "MPI_THREAD_MULTIPLE")};
    return !from->flawed && (handle_bytes == 4 || handle_bytes == 8) &&
           status_bytes <= MOST_STATUS_BYTES && status_bytes % sizeof(int) == 0 &&
           site_library.source_offset < status_bytes && site_library.tag_offset < status_bytes;
}

/* Many libraries are called libmpi.so. The standard allows this question before MPI_Init. */
static bool has_version(void *library, const char *wanted)
{
    int (*ask)(char *, int *) = (__typeof__(ask))dlsym(library, "PMPI_Get_library_version");
    char *version = pages_alloc(VERSION_BYTES), first_line[COMPARED_VERSION_BYTES + 1];
    bool answered = ask && version && ask(version, &(int){0}) == 0;
    copy_trimmed(first_line, answered ? version : "");
    pages_free(version, VERSION_BYTES);
    return answered && strcmp(first_line, wanted) == 0;
}

static bool is_trusted(long file, DIR *folder)
{
    struct stat own, above;
    return syscall(SYS_fstat, file, &own) == 0 && syscall(SYS_fstat, dirfd(folder), &above) == 0 &&
           trust_owner(own.st_uid, above.st_uid, above.st_mode);
}

/* By system calls, so that it is not counted as the program's I/O. */
static bool load_description(struct description *description, DIR *folder, const char *name)
{
    long file = syscall(SYS_openat, dirfd(folder), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    long length = is_trusted(file, folder)
                      ? syscall(SYS_read, file, description->lines, sizeof description->lines - 1)
                      : 0;
    syscall(SYS_close, file);
    description->lines[length > 0 ? length : 0] = '\0';
    /* A number that was cut short would look like another. */
    description->flawed = length <= 0 || description->lines[length - 1] != '\n';
    return length > 0;
}

static void warn_of_flaw(const char *name)
{
    char bytes[400];
    struct text text = {bytes, sizeof bytes, 0};
    text_add(&text, "the MPI description ");
    text_add_printable(&text, name);
    text_add(&text, " is damaged, or is for another library; make it again with hookline-site mpi");
    process_warn_once_a_job(bytes);
}

static bool search_descriptions(const char *path, void *library, const char *library_name)
{
    static struct description description;
    description.library = library;
    DIR *folder = path ? opendir(path) : NULL;
    bool found = false;
    for (struct dirent *entry; folder && !found && (entry = readdir(folder));) {
        if (!load_description(&description, folder, entry->d_name) ||
            strcmp(text_at(&description, "library"), library_name) != 0 ||
            !has_version(library, text_at(&description, "version")))
            continue;
        found = read_interface(&description);
        if (!found && process_ensure_started())
            warn_of_flaw(entry->d_name);
    }
    if (folder)
        closedir(folder);
    return found;
}

const struct mpi_interface *descriptions_find(void *library, const char *path)
{
    static char installed[PATH_MAX];
    process_path_from_library(installed, "../share/hookline/mpi");
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return search_descriptions(getenv("HOOKLINE_MPI_DESCRIPTIONS"), library, name) ||
                   search_descriptions(installed, library, name)
               ? &site_library.interface
               : NULL;
}

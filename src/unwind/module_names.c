#include "unwind/module_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "arch/arch.h"
#include "format/hash.h"
#include "unwind/module_table.h"

enum { PROC_PATH_BYTES = 80 };

static char *append_text(char *end, const char *text)
{
    size_t length = strlen(text);
    memcpy(end, text, length + 1);
    return end + length;
}

static char *append_number(char *end, uint64_t number, unsigned radix)
{
    unsigned digits = 1;
    for (uint64_t rest = number / radix; rest != 0; rest /= radix)
        digits++;
    end[digits] = 0;
    for (unsigned i = digits; i-- > 0; number /= radix)
        end[i] = "0123456789abcdef"[number % radix];
    return end + digits;
}

static bool read_link_of(struct address_space *space, int task, const char *entry)
{
    char link[PROC_PATH_BYTES];
    char *end = append_text(link, "/proc/");
    end = task != 0 ? append_number(end, (uint64_t)task, 10) : append_text(end, "self");
    append_text(end, entry);
    long length = RAW_CALL(SYS_readlinkat, AT_FDCWD, link, space->path, sizeof space->path);
    if (length <= 0 || length >= (long)sizeof space->path)
        return false;
    space->path[length] = 0;
    return space->path[0] == '/';
}

/* Into `space->path`. The links under /proc/self go when the main thread exits. */
static bool read_process_link(struct address_space *space, const char *entry)
{
    return read_link_of(space, space->pid, entry) ||
           (space->pid == 0 && read_link_of(space, (int)RAW_CALL(SYS_gettid), entry));
}

/* The kernel names a mapping by its exact ends, which depend on the size of a page. */
static bool read_mapped_path(struct address_space *space, struct range mapping)
{
    for (uint64_t page = MEMORY_PAGE_BYTES; page <= 65536; page *= 4) {
        char entry[PROC_PATH_BYTES];
        char *end = append_number(append_text(entry, "/map_files/"), mapping.low & -page, 16);
        append_number(append_text(end, "-"), (mapping.high + page - 1) & -page, 16);
        if (read_process_link(space, entry))
            return true;
    }
    return false;
}

static void join_to_working_folder(struct address_space *space, const char *name)
{
    while (name[0] == '.' && name[1] == '/')
        name += 2;
    if (read_process_link(space, "/cwd") &&
        strlen(space->path) + 1 + strlen(name) < sizeof space->path)
        append_text(append_text(space->path + strlen(space->path), "/"), name);
    else
        append_text(space->path, name);
}

/* From the loader's `space->name` to `space->path`. */
static void find_path(struct address_space *space, const struct image *image)
{
    const char *name = space->name;
    bool is_lasting = name[0] == '/' && memcmp(name, "/proc/", 6) != 0;
    /* Without a build ID it matters whether the file has been replaced, which the kernel tells. */
    bool trusted = is_lasting && image->build_id.high != 0;
    if (!trusted && read_mapped_path(space, image->first_mapping))
        return;
    if (name[0] == '/')
        append_text(space->path, name);
    else if (name[0] != 0)
        join_to_working_folder(space, name);
    else if (!read_process_link(space, "/exe"))
        append_text(space->path, "/proc/self/exe");
}

static bool strip_deletion_mark(char *path)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path), mark_length = sizeof mark - 1;
    if (length <= mark_length || memcmp(path + length - mark_length, mark, mark_length) != 0)
        return false;
    path[length - mark_length] = 0;
    return true;
}

static void stamp_identity(const char *path, struct module_identity *identity)
{
    struct stat file = {0};
    if (RAW_CALL(SYS_newfstatat, AT_FDCWD, path, &file, 0) != 0)
        return;
    identity->file_bytes = (uint64_t)file.st_size;
    identity->modified_ns =
        (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec;
}

static bool find_listed_path(struct address_space *space, struct memory *memory,
                             const struct module *module)
{
    struct link link;
    if (!link_map_read(memory, module->link, &link) ||
        memory_read_string(memory, link.name, space->name, sizeof space->name) < 0)
        return false;
    if (module->image.first_mapping.low == space->anchors.vdso_base)
        append_text(space->path, MODULE_VDSO_PATH);
    else
        find_path(space, &module->image);
    return true;
}

static bool identify(struct address_space *space, struct memory *memory,
                     const struct module *module, struct module_identity *identity)
{
    const struct image *image = &module->image;
    identity->build_id_bytes = (uint32_t)(image->build_id.high - image->build_id.low);
    if (!memory_read(memory, image->build_id.low, identity->build_id, identity->build_id_bytes))
        return false;
    if (module->path != NULL && strlen(module->path) < sizeof space->path)
        append_text(space->path, module->path);
    else if (!find_listed_path(space, memory, module))
        return false;
    if (memcmp(space->path, MODULE_VDSO_PATH, sizeof MODULE_VDSO_PATH) == 0)
        return true;
    if (!strip_deletion_mark(space->path) && identity->build_id_bytes == 0)
        stamp_identity(space->path, identity);
    return module_is_loaded(memory, module);
}

bool module_names_number(struct address_space *space, struct memory *memory,
                         const struct module *module, uint32_t *number)
{
    struct module_identity identity = {0};
    if (!identify(space, memory, module, &identity))
        return false;
    uint64_t hash = hash_bytes(0, space->path, strlen(space->path));
    hash = hash_bytes(hash, &identity, sizeof identity);
    uint32_t index = 0, limit = MODULE_NAMES_A_SLOT * space->slot_limit;
    while (index < space->name_count && space->names[index].hash != hash)
        index++;
    if (index == space->name_count && index < limit) {
        space->names[index].hash = hash;
        space->names[index].number =
            space->registrar(space->registrar_context, space->path, &identity);
        space->name_count++;
    }
    *number = index < limit ? space->names[index].number : FRAME_MODULE_LIMIT;
    return true;
}

#include "symbols/source_files.h"

#include <dwarf.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

static char *join(const char *folder, const char *name)
{
    if (!folder || !*folder || *name == '/')
        return alloc_text(name);
    /* libdw has already joined the files that lie in the folder itself. That shows only where the
     * folder is relative, as in distributions' packages. */
    size_t length = strlen(folder);
    if (strncmp(name, folder, length) == 0 && name[length] == '/')
        return alloc_text(name);
    return alloc_format("%s/%s", folder, name);
}

static char *without_dots(const char *path)
{
    char *result = alloc_zeroed(strlen(path) + 2, 1), *root = result, *out;
    if (*path == '/')
        *root++ = '/';
    size_t removable = 0;
    for (out = root; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
        size_t length = strcspn(path, "/");
        bool up = length == 2 && strncmp(path, "..", 2) == 0;
        if (up && removable) {
            char *slash = memrchr(root, '/', (size_t)(out - root));
            out = slash ? slash : root;
            removable--;
        } else if (up ? root == result : length > 1 || *path != '.') {
            out = mempcpy(out == root ? out : stpcpy(out, "/"), path, length);
            removable += !up;
        }
    }
    *out = '\0';
    return result;
}

static char *normalise(const char *path)
{
    char *plain = without_dots(path);
    if (*path != '/' || !strstr(path, "/../") || access(plain, F_OK) == 0)
        return plain;
    /* After a symbolic link, as in /lib/gcc/../../include, only the file system knows the way. */
    char *real = realpath(path, NULL);
    if (!real)
        return plain;
    free(plain);
    return real;
}

const char *source_files_path(struct source_files *files, Dwarf_Die *unit, const char *name)
{
    if (!name)
        return NULL;
    uint32_t number = pair_number(&files->seen, (uintptr_t)unit->cu, (uintptr_t)name);
    if (number == files->paths.count) {
        Dwarf_Attribute folder;
        char *path =
            join(dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &folder)), name);
        ARRAY_PUSH(&files->paths, normalise(path));
        free(path);
    }
    return files->paths.items[number];
}

/* dwarf_decl_file would do, but in older elfutils it rejects file 0, which Clang uses. */
const char *source_files_of_attribute(struct source_files *files, Dwarf_Attribute *attribute)
{
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *table;
    if (!attribute || dwarf_formudata(attribute, &index) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &table, NULL) != 0)
        return NULL;
    return source_files_path(files, &unit, dwarf_filesrc(table, index, NULL, NULL));
}

void source_files_free(struct source_files *files)
{
    ARRAY_EACH (path, &files->paths)
        free(*path);
    free(files->paths.items);
    pair_numbering_free(&files->seen);
}

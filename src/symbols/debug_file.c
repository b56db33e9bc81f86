#include "symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "symbols/elf_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct search {
    const uint8_t *build_id;
    size_t build_id_bytes; /* 0 to go by the checksum */
    GElf_Word checksum;
    Elf *found;
    char *found_path;
};

static bool is_wanted(const struct search *search, Elf *elf)
{
    if (search->build_id_bytes)
        return elf_file_has_build_id(elf, search->build_id, search->build_id_bytes);
    size_t bytes;
    const char *contents = elf_rawfile(elf, &bytes);
    return contents && crc32_z(0, (const Bytef *)contents, bytes) == search->checksum;
}

/* Takes over `path`. A file with symbols alone is kept until one with DWARF turns up. */
static void try_path(struct search *search, char *path)
{
    struct stat status;
    GElf_Shdr header;
    Elf *elf = elf_file_has_dwarf(search->found) ? NULL : elf_file_open(path, &status);
    if ((elf_file_has_dwarf(elf) || elf_file_section_of_type(elf, SHT_SYMTAB, &header)) &&
        is_wanted(search, elf)) {
        elf_end(search->found);
        free(search->found_path);
        search->found = elf;
        search->found_path = path;
    } else {
        elf_end(elf);
        free(path);
    }
}

static void try_debug_folders(struct search *search, const char *relative_path)
{
    const char *extra = getenv("HOOKLINE_DEBUG_DIRS");
    char *folders = alloc_format("%s:" SYSTEM_DEBUG_FOLDER, extra ? extra : ""), *rest = folders;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder)
            try_path(search, alloc_format("%s/%s", folder, relative_path));
    free(folders);
}

static void try_build_id(struct search *search)
{
    if (!search->build_id_bytes)
        return;
    char *digits = alloc_zeroed(search->build_id_bytes + 1, 2);
    for (size_t i = 0; i < search->build_id_bytes; i++)
        (void)snprintf(digits + 2 * i, 3, "%02x", search->build_id[i]);
    char *relative_path = alloc_format(".build-id/%.2s/%s.debug", digits, digits + 2);
    try_debug_folders(search, relative_path);
    free(relative_path);
    free(digits);
}

static char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? alloc_format("%.*s", (int)(slash - path), path) : alloc_text(".");
}

/* Links are relative to the real file, and libraries are mostly reached through symbolic links. */
static char *real_folder_of(const char *path)
{
    char *real_path = realpath(path, NULL);
    char *folder = folder_of(real_path ? real_path : path);
    free(real_path);
    return folder;
}

static void try_link(struct search *search, const char *path, const char *link)
{
    char *folder = real_folder_of(path);
    char *beside = alloc_format("%s/%s", folder, link);
    try_path(search, alloc_text(beside));
    try_path(search, alloc_format("%s/.debug/%s", folder, link));
    try_debug_folders(search, beside);
    free(beside);
    free(folder);
}

Elf *debug_file_find(const char *path, Elf *binary, const struct module_identity *identity,
                     char **found_path)
{
    struct search search = {.build_id = identity->build_id,
                            .build_id_bytes = identity->build_id_bytes};
    try_build_id(&search);
    const char *link = binary ? dwelf_elf_gnu_debuglink(binary, &search.checksum) : NULL;
    if (link) {
        try_link(&search, path, link);
    } else if (search.build_id_bytes) {
        char *usual_link = alloc_format("%s.debug", basename(path));
        try_link(&search, path, usual_link);
        free(usual_link);
    }
    *found_path = search.found_path;
    return search.found;
}

Elf *debug_file_find_shared(const char *path, Dwarf *dwarf)
{
    const char *link;
    const void *build_id;
    ssize_t bytes = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &build_id);
    if (bytes <= 0)
        return NULL;
    struct search search = {.build_id = build_id, .build_id_bytes = (size_t)bytes};
    try_build_id(&search);
    if (strncmp(link, SYSTEM_DEBUG_FOLDER "/", sizeof SYSTEM_DEBUG_FOLDER) == 0)
        try_debug_folders(&search, link + sizeof SYSTEM_DEBUG_FOLDER);
    else if (*link == '/')
        try_path(&search, alloc_text(link));
    else
        try_link(&search, path, link);
    free(search.found_path);
    return search.found;
}

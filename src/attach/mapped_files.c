#include "attach/mapped_files.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "link/proc.h"
#include "symbols/elf_file.h"
#include "symbols/unwind_ranges.h"

struct mapping {
    uint64_t start, offset;
    bool is_code;
    const char *path;
};

/* A line has: start-end, permissions, offset, device, inode and path. */
static bool parse_mapping(char *line, struct mapping *mapping)
{
    char *permissions = strchr(line, ' '), *path = strpbrk(line, "/[");
    if (!permissions || !path)
        return false;
    path[strcspn(path, "\n")] = '\0';
    *mapping = (struct mapping){.start = strtoull(line, NULL, 16),
                                .offset = strtoull(permissions + strlen(" rwxp"), NULL, 16),
                                .is_code = permissions[3] == 'x',
                                .path = path};
    return *path == '/' || strcmp(path, MODULE_VDSO_PATH) == 0;
}

static void fill_index(struct program_index *index, const char *path)
{
    struct stat status;
    GElf_Shdr header;
    Elf *elf = elf_file_open(path, &status);
    if (!elf_file_section_named(elf, ".eh_frame_hdr", &header) &&
        elf_file_section_named(elf, ".eh_frame", &header)) {
        span_list functions = unwind_ranges_read(elf);
        ARRAY_EACH (function, &functions)
            ARRAY_PUSH(&index->rows,
                       (struct unwind_row){function->start, header.sh_addr + function->value});
        free(functions.items);
    }
    elf_end(elf);
}

static const struct program_index *index_of(struct mapped_files *files, int tid, const char *link)
{
    uint64_t executable = proc_executable(tid);
    ARRAY_EACH (index, &files->indexes)
        if (index->executable == executable)
            return index;
    struct program_index *index = ARRAY_ADD(&files->indexes);
    index->executable = executable;
    fill_index(index, link);
    return index;
}

static bool add_file(struct mapped_files *files, struct unwinder *unwinder, uint64_t start,
                     const char *path, const struct program_index *index)
{
    uint32_t number = text_number(&files->paths, path);
    return unwinder_add_file(unwinder,
                             &(struct mapped_file){.start = start,
                                                   .path = files->paths.texts.items[number],
                                                   .rows = index ? index->rows.items : NULL,
                                                   .row_count = index ? index->rows.count : 0});
}

bool mapped_files_update(struct mapped_files *files, struct unwinder *unwinder, int tid)
{
    char name[32], program[PATH_MAX] = "", path[PATH_MAX] = "", *line = NULL;
    snprintf(name, sizeof name, "/proc/%d/exe", tid);
    if (readlink(name, program, sizeof program - 1) < 0)
        return false;
    const struct program_index *index = index_of(files, tid, name);
    snprintf(name, sizeof name, "/proc/%d/maps", tid);
    FILE *maps = fopen(name, "re");
    bool found = false;
    uint64_t header = 0; /* of `path`, until its code comes */
    struct mapping mapping;
    for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
        if (!parse_mapping(line, &mapping))
            continue;
        if (!header || strcmp(mapping.path, path) != 0) {
            header = mapping.offset ? 0 : mapping.start;
            snprintf(path, sizeof path, "%s", mapping.path);
        }
        if (header && mapping.is_code) {
            found |= add_file(files, unwinder, header, path, strcmp(path, program) ? NULL : index);
            header = 0;
        }
    }
    free(line);
    if (maps)
        fclose(maps);
    return found;
}

void mapped_files_free(struct mapped_files *files)
{
    ARRAY_EACH (index, &files->indexes)
        free(index->rows.items);
    free(files->indexes.items);
    text_numbering_free(&files->paths);
}

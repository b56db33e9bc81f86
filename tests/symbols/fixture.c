#include "fixture.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "symbols/elf_file.h"

struct module_identity fixture_identity(const char *path)
{
    struct module_identity identity = {0};
    struct stat status;
    Elf *elf = elf_file_open(path, &status);
    assert_non_null(elf);
    const void *build_id;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &build_id);
    if (bytes > 0) {
        identity.build_id_bytes = (uint32_t)bytes;
        memcpy(identity.build_id, build_id, (size_t)bytes);
    } else {
        identity.file_bytes = (uint64_t)status.st_size;
        identity.modified_ns = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
    }
    elf_end(elf);
    return identity;
}

struct fixture fixture_open(const char *path)
{
    struct module_identity identity = fixture_identity(path);
    struct stat status;
    Elf *elf = elf_file_open(path, &status);
    span_list code = elf_file_code(elf);
    struct fixture fixture = {alloc_text(path), symbols_open(path, &identity), code.items[0].start,
                              code.items[code.count - 1].end};
    free(code.items);
    elf_end(elf);
    return fixture;
}

struct fixture fixture_open_variant(const char *name)
{
    char *path = alloc_format(FIXTURE("%s"), name);
    struct fixture fixture = fixture_open(path);
    free(path);
    return fixture;
}

void fixture_close(struct fixture *fixture)
{
    symbols_close(fixture->symbols);
    free(fixture->path);
}

struct span fixture_symbol(const char *path, const char *name)
{
    struct stat status;
    GElf_Shdr header;
    GElf_Sym symbol;
    struct span found = {0};
    Elf *elf = elf_file_open(path, &status);
    Elf_Data *data = elf_getdata(elf_file_section_of_type(elf, SHT_SYMTAB, &header), NULL);
    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        if (strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0)
            found =
                (struct span){.start = symbol.st_value, .end = symbol.st_value + symbol.st_size};
    elf_end(elf);
    if (!found.start)
        fail_msg("%s has no symbol %s", path, name);
    return found;
}

uint32_t fixture_line(const char *source, const char *mark)
{
    FILE *file = fopen(source, "r");
    assert_non_null(file);
    char text[256];
    uint32_t found = 0;
    for (uint32_t line = 1; fgets(text, sizeof text, file); line++) {
        char *word = strchr(text, '@');
        if (word && strcmp(strsep(&word, " \n") + 1, mark) == 0)
            found = line;
    }
    fclose(file);
    if (!found)
        fail_msg("%s has no @%s", source, mark);
    return found;
}

const struct source_frame *fixture_frames(struct fixture *fixture, const char *source,
                                          const char *mark, bool inlined)
{
    uint32_t line = fixture_line(source, mark);
    const struct source_frame *frames = NULL;
    for (uint64_t address = fixture->code_start; address < fixture->code_end; address++) {
        symbols_lookup(fixture->symbols, address, &frames);
        if (frames->named && frames->line == line && frames->inlined == inlined &&
            strcmp(frames->file, source) == 0)
            return frames;
    }
    fail_msg("%s has no code from @%s", fixture->path, mark);
    abort();
}

struct source_frame fixture_frame_named(struct fixture *fixture, const char *function, bool inlined)
{
    for (uint64_t address = fixture->code_start; address < fixture->code_end; address++) {
        const struct source_frame *frames;
        size_t count = symbols_lookup(fixture->symbols, address, &frames);
        for (size_t i = 0; i < count; i++)
            if (frames[i].inlined == inlined && strcmp(frames[i].function, function) == 0)
                return frames[i];
    }
    fail_msg("%s has no%s %s", fixture->path, inlined ? " inlined" : "", function);
    abort();
}

struct source_frame fixture_holder(struct symbols *symbols, uint64_t address)
{
    const struct source_frame *frames;
    size_t count = symbols_lookup(symbols, address, &frames);
    assert_true(count > 0);
    assert_false(frames[count - 1].inlined);
    assert_non_null(frames[count - 1].function);
    return frames[count - 1];
}

void assert_defined_at(struct source_frame frame, const char *source, const char *mark)
{
    assert_non_null(frame.function_file);
    assert_string_equal(frame.function_file, source);
    assert_int_equal(frame.function_line, fixture_line(source, mark));
}

void assert_located_at(struct source_frame frame, const char *source, const char *mark)
{
    assert_non_null(frame.file);
    assert_string_equal(frame.file, source);
    assert_int_equal(frame.line, fixture_line(source, mark));
}

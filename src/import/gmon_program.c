/* gmon.out does not say who wrote it. But glibc's histogram ends where the program's code does, and
 * each arc leads to a call of mcount. */
#include "import/gmon_program.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "symbols/elf_file.h"

#define WRONG_PROGRAM "; give --exe the very build that ran"

enum { HISTOGRAM_ROUNDING_BYTES = 4 };

/* With a build ID, names can also come from a separate debug file. */
static struct module_identity identity_of(Elf *elf, const struct stat *status)
{
    struct module_identity identity = {.file_bytes = (uint64_t)status->st_size,
                                       .modified_ns =
                                           (uint64_t)status->st_mtim.tv_sec * 1000000000 +
                                           (uint64_t)status->st_mtim.tv_nsec};
    const void *build_id;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &build_id);
    if (bytes > 0 && (size_t)bytes <= sizeof identity.build_id) {
        memcpy(identity.build_id, build_id, (size_t)bytes);
        identity.build_id_bytes = (uint32_t)bytes;
    }
    return identity;
}

bool gmon_program_open(struct gmon_program *program, const char *path, struct input *input)
{
    *program = (struct gmon_program){.given_path = path, .path = realpath(path, NULL)};
    if (!program->path)
        return input_fail(input, "cannot read the program %s: %s" WRONG_PROGRAM, path,
                          strerror(errno));
    struct stat status;
    program->elf = elf_file_open(program->path, &status);
    span_list code = elf_file_code(program->elf);
    if (code.count) {
        program->code_start = code.items[0].start;
        program->code_end = code.items[code.count - 1].reach;
    }
    free(code.items);
    if (!code.count)
        return input_fail(input, "%s is not an executable, or not a whole one" WRONG_PROGRAM, path);
    program->address_bytes = gelf_getclass(program->elf) == ELFCLASS32 ? 4 : 8;
    struct module_identity identity = identity_of(program->elf, &status);
    program->symbols = symbols_open(program->path, &identity);
    if (symbols_state(program->symbols) >= SYMBOLS_STRIPPED)
        return input_fail(input,
                          "%s is stripped, so it has no names; give --exe the same build as it was "
                          "before strip",
                          path);
    return true;
}

void gmon_program_close(struct gmon_program *program)
{
    symbols_close(program->symbols);
    elf_end(program->elf);
    free(program->path);
}

/* The linker defines it for the start-up code of -pg. It is 0 if the symbols are elsewhere. */
static uint64_t find_etext(Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_of_type(elf, SHT_SYMTAB, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && strcmp(name, "etext") == 0)
            return symbol.st_value;
    }
    return 0;
}

static bool follows_call(const struct gmon_program *program, uint64_t address)
{
    struct machine_code code;
    if (!symbols_code(program->symbols, address - 1, &code) || code.machine != EM_X86_64)
        return true;
    const uint8_t *at = (const uint8_t *)code.bytes + (address - code.start);
    uint64_t before = address - code.start;
    /* Direct, through the GOT, or through a register as in the large code model. */
    return (before >= 5 && at[-5] == 0xe8) || (before >= 6 && at[-6] == 0xff) ||
           (before >= 2 && at[-2] == 0xff);
}

static bool covers_code(const struct gmon_program *program, const struct gmon_file *file)
{
    uint64_t code_start = program->code_start, code_end = program->code_end;
    ARRAY_EACH (histogram, &file->histograms)
        if (histogram->low && (histogram->low >= code_end || histogram->high <= code_start))
            return false;
    if (!gmon_file_is_from_glibc(file) || file->histograms.items[0].low > code_start)
        return true;
    uint64_t etext = find_etext(program->elf), high = file->histograms.items[0].high;
    return high - etext < HISTOGRAM_ROUNDING_BYTES ||
           (!etext && high - code_end < HISTOGRAM_ROUNDING_BYTES);
}

bool gmon_program_check(const struct gmon_program *program, const struct gmon_file *file,
                        struct input *input)
{
    if (!covers_code(program, file))
        return input_fail(input,
                          "%s is not the program that wrote it, or was rebuilt since: its code has "
                          "another extent" WRONG_PROGRAM,
                          program->given_path);
    ARRAY_EACH (arc, &file->arcs)
        if (arc->callee < program->code_start || arc->callee >= program->code_end ||
            (gmon_file_is_from_glibc(file) && !follows_call(program, arc->callee)))
            return input_fail(
                input,
                "%s is not the program that wrote it, or was rebuilt since: it counts "
                "no calls at 0x%" PRIx64 WRONG_PROGRAM,
                program->given_path, arc->callee);
    return true;
}

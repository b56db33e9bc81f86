/* What a given program allows: being recorded at all, names, source lines and whole stacks. */
#include <elfutils/libdwelf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "doctor/doctor.h"
#include "run/command.h"
#include "symbols/elf_file.h"
#include "symbols/symbols.h"
#include "symbols/unwind_ranges.h"

#define ALL_IS_LOST "everything: it runs unrecorded."

/* Padding lies between functions, and the C library's start-up code has no tables. */
enum { PADDING_BYTES = 64, START_UP_BYTES = 256, TOLERATED_PERCENT = 10 };

static void check_other_file(struct doctor *doctor, const char *path)
{
    char start[200] = "";
    FILE *file = fopen(path, "re");
    if (!file) {
        finding_advise(finding_add(doctor, "program", VERDICT_LIMITED, "It cannot be read: %m."),
                       "the names of its functions.",
                       "get leave to read it, or use a copy that you may read.", NULL);
        return;
    }
    bool is_empty = !fgets(start, sizeof start, file);
    fclose(file);
    if (strncmp(start, "#!", 2) == 0)
        finding_advise(
            finding_add(doctor, "program", VERDICT_LIMITED,
                        "It is a script for %s, so the programs that it starts were not checked.",
                        trial_line(start + 2, "")),
            "the script's own lines and functions. Its interpreter, and all that it starts, are "
            "recorded.",
            "run hookline doctor on the compiled program that it starts.", NULL);
    else
        finding_advise(finding_add(doctor, "program", VERDICT_FAILED, "It is %s.",
                                   is_empty ? "empty"
                                   : strncmp(start, ELFMAG, SELFMAG) == 0
                                       ? "cut short or damaged"
                                       : "neither a compiled program nor a script with #!"),
                       "all checks of a program.",
                       "name the executable, or build or copy it again.", NULL);
}

static bool is_for_this_machine(Elf *elf)
{
    GElf_Ehdr theirs, ours;
    Elf *own = elf_file_open("/proc/self/exe", &(struct stat){0});
    bool same = gelf_getehdr(elf, &theirs) && gelf_getehdr(own, &ours) &&
                theirs.e_machine == ours.e_machine && gelf_getclass(elf) == gelf_getclass(own);
    elf_end(own);
    return same;
}

static void check_linking(struct doctor *doctor, const char *path)
{
    if (command_is_static(path)) {
        finding_advise(finding_add(doctor, "linking", VERDICT_FAILED,
                                   "It is statically linked, so nothing can be preloaded."),
                       ALL_IS_LOST,
                       "link it without -static; or start it, and use hookline attach PID.", NULL);
        return;
    }
    char *missing = NULL;
    json_t *libraries = trial_libraries(path, &missing);
    if (missing)
        finding_advise(finding_add(doctor, "linking", VERDICT_FAILED,
                                   "It needs %s, which is not found.", missing),
                       "everything: it does not start.",
                       "load the modules that it was built with, or add that library's folder to "
                       "LD_LIBRARY_PATH.",
                       NULL);
    else
        finding_add(doctor, "linking", VERDICT_OK, "It is dynamically linked.");
    doctor_check_program_mpi(doctor, path, libraries);
    json_decref(libraries);
    free(missing);
}

static void check_privileges(struct doctor *doctor, const char *path)
{
    if (access(path, X_OK) != 0)
        finding_advise(finding_add(doctor, "privileges", VERDICT_FAILED, "You may not execute it."),
                       "everything: it does not start.",
                       "chmod +x it, or copy it to where programs may run.", NULL);
    else if (command_gains_privileges(path))
        finding_advise(
            finding_add(
                doctor, "privileges", VERDICT_FAILED,
                "It is setuid, setgid or has capabilities, so the loader preloads nothing."),
            ALL_IS_LOST, "run a copy that you made with cp, which has no privileges.", NULL);
    else
        finding_add(doctor, "privileges", VERDICT_OK, "It gains no privileges when you start it.");
}

/* As a report would see it, with debug files that are kept apart. */
static enum symbols_state read_state(const char *path, Elf *elf, const struct stat *status)
{
    struct module_identity identity = {.file_bytes = (uint64_t)status->st_size,
                                       .modified_ns = ns_from_timespec(status->st_mtim)};
    const void *build_id;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &build_id);
    if (bytes > 0 && (size_t)bytes <= sizeof identity.build_id) {
        memcpy(identity.build_id, build_id, (size_t)bytes);
        identity.build_id_bytes = (uint32_t)bytes;
    }
    struct symbols *symbols = symbols_open(path, &identity);
    enum symbols_state state = symbols_state(symbols);
    symbols_close(symbols);
    return state;
}

static void check_names(struct doctor *doctor, enum symbols_state state)
{
    if (state == SYMBOLS_WITH_LINES)
        finding_add(doctor, "debug-info", VERDICT_OK, "It has debug information.");
    else
        finding_advise(
            finding_add(doctor, "debug-info", VERDICT_LIMITED, "It has no debug information."),
            "source lines, in profiles and tracebacks, and inlined functions.",
            "add -g to its compiler flags, which leaves it as fast, and do not strip it.",
            "if it comes from a package, install that package's debug symbols.");
    if (state <= SYMBOLS_NAMES_ONLY)
        finding_add(doctor, "symbols", VERDICT_OK, "Its functions have names.");
    else
        finding_advise(
            finding_add(doctor, "symbols", VERDICT_LIMITED, "It is stripped."),
            "the names of functions that it does not export; they are shown as offsets.",
            "use the copy in its build folder, or link it without -s and do not strip it.", NULL);
}

static uint64_t percent_without_tables(Elf *elf)
{
    GElf_Shdr text, table;
    if (!elf_file_section_named(elf, ".text", &text) || !text.sh_size)
        return 0;
    span_list ranges = unwind_ranges_read(elf);
    uint64_t bare = 0, end = text.sh_addr + text.sh_size;
    Elf_Data *symbols = elf_getdata(elf_file_section_of_type(elf, SHT_SYMTAB, &table), NULL);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value >= text.sh_addr &&
            symbol.st_value < end && !spans_find(&ranges, symbol.st_value))
            bare += symbol.st_size;
    for (uint64_t at = text.sh_addr, next; !symbols && at < end; at = next) {
        const struct span *covering = spans_find(&ranges, at);
        next = covering ? covering->end : spans_gap_end(&ranges, at);
        next = next < end ? next : end;
        bare += !covering && next - at > PADDING_BYTES ? next - at : 0;
    }
    free(ranges.items);
    bare = symbols ? bare : saturating_difference(bare, START_UP_BYTES);
    return bare < text.sh_size ? 100 * bare / text.sh_size : 100;
}

static void check_unwinding(struct doctor *doctor, Elf *elf)
{
    uint64_t percent = percent_without_tables(elf);
    bool is_indexed = elf_file_section_named(elf, ".eh_frame_hdr", &(GElf_Shdr){0});
    if (is_indexed && percent < TOLERATED_PERCENT) {
        finding_add(doctor, "unwinding", VERDICT_OK, "Its code has unwind tables.");
        return;
    }
    finding_advise(
        is_indexed ? finding_add(doctor, "unwinding", VERDICT_LIMITED,
                                 "About %d%% of its code has no unwind tables.", (int)percent)
                   : finding_add(doctor, "unwinding", VERDICT_LIMITED,
                                 "It has no index of unwind tables (.eh_frame_hdr)."),
        "some callers: stacks may be cut short there. Self times stay right.",
        "compile it with -fasynchronous-unwind-tables, and link it with -Wl,--eh-frame-hdr.", NULL);
}

void doctor_check_program(struct doctor *doctor, const char *path)
{
    struct stat status;
    Elf *elf = elf_file_open(path, &status);
    GElf_Ehdr header = {0};
    if (!elf) {
        check_other_file(doctor, path);
    } else if (!is_for_this_machine(elf)) {
        finding_advise(finding_add(doctor, "program", VERDICT_FAILED,
                                   "It is for another processor, or for 32 bits."),
                       ALL_IS_LOST, "build it for this machine, or run the doctor where it runs.",
                       NULL);
    } else {
        if (gelf_getehdr(elf, &header) && header.e_entry &&
            fnmatch("lib*.so*", basename(path), 0) != 0) {
            check_linking(doctor, path);
            check_privileges(doctor, path);
        } else {
            finding_add(doctor, "linking", VERDICT_ABSENT,
                        "It is a library or an object file, not a program.");
        }
        check_names(doctor, read_state(path, elf, &status));
        if (header.e_type != ET_REL)
            check_unwinding(doctor, elf);
    }
    elf_end(elf);
}

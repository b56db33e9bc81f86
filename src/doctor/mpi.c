/* The MPI on the PATH, and a program's. The runtime itself is asked whether it knows a library. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "doctor/doctor.h"
#include "link/settings.h"
#include "symbols/elf_file.h"

#define CALLS_ARE_LOST                                                                             \
    "MPI calls, bytes and who waits for whom. Samples still show the time in MPI."

enum { LIBRARY_KNOWN, LIBRARY_UNKNOWN, LIBRARY_UNLOADABLE };

struct library_question {
    const char *path, *runtime_folder;
};

static bool defines_mpi(const char *path)
{
    Elf *elf = elf_file_open(path, &(struct stat){0});
    const GElf_Word tables[] = {SHT_DYNSYM, SHT_SYMTAB};
    bool found = false;
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        GElf_Shdr header;
        Elf_Data *data = elf_getdata(elf_file_section_of_type(elf, tables[table], &header), NULL);
        GElf_Sym symbol;
        for (int i = 0; data && !found && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            found = symbol.st_shndx != SHN_UNDEF && name && strcmp(name, "PMPI_Group_size") == 0;
        }
    }
    elf_end(elf);
    return found;
}

static const char *find_library(const json_t *libraries)
{
    JSON_EACH (library, libraries) {
        const char *path = json_string_value(library);
        if (!strstr(file_base_name(path), "libhookline") && defines_mpi(path))
            return path;
    }
    return NULL;
}

/* Prints the library's version, which it may be asked without MPI_Init. */
static int ask_runtime(const void *argument)
{
    const struct library_question *question = argument;
    static char version[65536];
    setenv(SWITCH_VARIABLE, "0", true);
    void *library = dlopen(question->path, RTLD_LAZY | RTLD_GLOBAL);
    void *runtime =
        library ? dlopen(alloc_format("%s/libhookline.so", question->runtime_folder), RTLD_LAZY)
                : NULL;
    void (*identify)(const void *) =
        runtime ? (__typeof__(identify))dlsym(runtime, "hookline_internal_mpi_identify") : NULL;
    bool (*is_known)(void) =
        identify ? (__typeof__(is_known))dlsym(runtime, "hookline_internal_mpi_is_known") : NULL;
    if (!is_known) {
        dprintf(1, "%s", dlerror());
        return LIBRARY_UNLOADABLE;
    }
    int (*ask)(char *, int *) = (__typeof__(ask))dlsym(library, "PMPI_Get_library_version");
    if (ask && ask(version, &(int){0}) == 0)
        dprintf(1, "%.*s", (int)strcspn(version, ",\n"), version);
    identify(dlsym(library, "PMPI_Group_size"));
    return is_known() ? LIBRARY_KNOWN : LIBRARY_UNKNOWN;
}

static bool is_open_mpi(const char *version)
{
    return strstr(version, "Open MPI") || strstr(version, "OpenRTE");
}

static bool mismatches_launcher(const struct doctor *doctor, const char *version)
{
    return doctor->launcher && (is_open_mpi(doctor->launcher)
                                    ? strstr(version, "MPICH") != NULL
                                    : strstr(doctor->launcher, "HYDRA") && is_open_mpi(version));
}

static void check_library(struct doctor *doctor, const char *check, const char *user,
                          const char *path)
{
    struct trial answer =
        trial_call(ask_runtime, &(struct library_question){path, doctor->library_folder});
    const char *version = *answer.output ? trial_line(answer.output, "") : "no version";
    if (answer.status == LIBRARY_UNKNOWN)
        finding_advise(finding_add(doctor, check, VERDICT_LIMITED,
                                   "%s links %s (%s), which Hookline does not know.", user, path,
                                   version),
                       CALLS_ARE_LOST,
                       "hookline-site -o ~/hookline-mpi mpi MPICC, with that library's C compiler; "
                       "then export HOOKLINE_MPI_DESCRIPTIONS=~/hookline-mpi",
                       "hookline-site mpi MPICC adds it for all users.");
    else if (answer.status != LIBRARY_KNOWN)
        finding_advise(finding_add(doctor, check, VERDICT_LIMITED,
                                   "%s links %s, which could not be tried: %s.", user, path,
                                   answer.status < 0 ? "it crashed or hung" : version),
                       "perhaps " CALLS_ARE_LOST,
                       "load that MPI's module, and try again on a compute node.", NULL);
    else if (mismatches_launcher(doctor, version))
        finding_advise(
            finding_add(
                doctor, check, VERDICT_LIMITED,
                "%s links %s (%s), which Hookline knows, but the launcher on the PATH is %s.", user,
                file_base_name(path), version,
                is_open_mpi(doctor->launcher) ? "Open MPI's" : "MPICH's"),
            "the job itself, if that launcher starts it: each process may take itself for rank 0.",
            "load the module of the MPI that it was built with, or use that MPI's launcher.", NULL);
    else
        finding_add(doctor, check, VERDICT_OK, "%s links %s (%s), which Hookline knows.", user,
                    file_base_name(path), version);
    free(answer.output);
}

static void check_launcher(struct doctor *doctor)
{
    char *own = trial_find_command((const char *[]){"mpirun", "mpiexec", NULL});
    char *batch = trial_find_command((const char *[]){"srun", "aprun", "jsrun", NULL});
    struct trial version =
        own ? trial_run(doctor, (const char *[]){own, "--version", NULL}) : (struct trial){0};
    if (own && version.status == 0) {
        doctor->launcher = alloc_text(version.output);
        finding_add(doctor, "launcher", VERDICT_OK, "%s: %s%s%s%s.", own,
                    strstr(version.output, "HYDRA") ? "Hydra, " : "",
                    trial_line(version.output, "version"), batch ? "; also " : "",
                    batch ? batch : "");
    } else if (own) {
        finding_advise(finding_add(doctor, "launcher", VERDICT_LIMITED, "%s --version fails: %s",
                                   own, trial_line(version.output, "error")),
                       "nothing of Hookline's, but it may not start jobs either.",
                       "load your MPI's module again.", NULL);
    } else if (batch) {
        finding_add(doctor, "launcher", VERDICT_OK, "%s is on the PATH; it was not tried.", batch);
    } else {
        finding_add(doctor, "launcher", VERDICT_ABSENT,
                    "No mpirun, mpiexec or srun is on the PATH.");
    }
    free(version.output);
    free(batch);
    free(own);
}

/* Only a program that it links shows which library a compiler wrapper stands for. */
void doctor_check_mpi(struct doctor *doctor)
{
    check_launcher(doctor);
    char *compiler = trial_find_command(
        (const char *[]){"mpicc", "mpiicx", getenv("CRAYPE_VERSION") ? "cc" : NULL, NULL});
    if (!compiler) {
        finding_add(doctor, "mpi", VERDICT_ABSENT,
                    "No mpicc is on the PATH; name a program to check its MPI.");
        return;
    }
    trial_write_file(doctor, "mpi.c",
                     "int MPI_Finalize(void);\nint main(void) { return MPI_Finalize(); }\n");
    struct trial build = trial_run(doctor, (const char *[]){compiler, "mpi.c", "-o", "mpi", NULL});
    char *program = alloc_format("%s/mpi", doctor->scratch);
    json_t *libraries = build.status == 0 ? trial_libraries(program, NULL) : NULL;
    const char *library = find_library(libraries);
    if (library)
        check_library(doctor, "mpi", file_base_name(compiler), library);
    else
        finding_advise(
            finding_add(doctor, "mpi", VERDICT_LIMITED,
                        "%s makes no program that finds a shared MPI library%s%s", compiler,
                        build.status ? ": " : ".",
                        build.status ? trial_line(build.output, "error") : ""),
            "if MPI is linked statically, " CALLS_ARE_LOST,
            "load the modules of your compiler and MPI, or name a program to check its MPI.", NULL);
    json_decref(libraries);
    free(program);
    free(build.output);
    free(compiler);
}

void doctor_check_program_mpi(struct doctor *doctor, const char *path, const json_t *libraries)
{
    const char *library = find_library(libraries);
    if (defines_mpi(path))
        finding_advise(finding_add(doctor, "program-mpi", VERDICT_LIMITED,
                                   "MPI is linked into it statically."),
                       CALLS_ARE_LOST, "link it with the shared MPI library.", NULL);
    else if (library)
        check_library(doctor, "program-mpi", "It", library);
    else
        finding_add(doctor, "program-mpi", VERDICT_ABSENT,
                    "No shared MPI library is found among those that it links.");
}

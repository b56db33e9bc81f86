/* Whether the Fortran compiler can use the installed modules: only their own compiler reads them.
 */
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "doctor/doctor.h"

#define CHECK "fortran"

static const char *const usual_compilers[] = {"ftn",   "mpifort",   "mpif90", "gfortran",  "ifx",
                                              "ifort", "nvfortran", "flang",  "flang-new", NULL};

/* MPI's compiler wrappers split arguments at spaces, so they get relative paths. */
static void link_installation(const struct doctor *doctor)
{
    char *link = alloc_format("%s/installed", doctor->scratch);
    if (symlink(doctor->library_folder, link) != 0)
        complain("cannot make %s: %m", link);
    free(link);
}

/* `compiler` is a shell's words, as FC may hold flags. */
static struct trial compile(const struct doctor *doctor, const char *compiler,
                            const char *arguments)
{
    char *line = alloc_format("exec %s %s -o fortran", compiler, arguments);
    struct trial trial = trial_run(doctor, (const char *[]){"/bin/sh", "-c", line, NULL});
    free(line);
    return trial;
}

static bool compiles(const struct doctor *doctor, const char *compiler, const char *arguments)
{
    struct trial trial = compile(doctor, compiler, arguments);
    free(trial.output);
    return trial.status == 0;
}

static bool has_added_modules(const struct doctor *doctor, const char *compiler, const char *name)
{
    char *folder = alloc_format("installed/hookline/%s", name), *quoted = text_shell_quoted(folder);
    char *arguments = alloc_format(
        "-I%s regions.f90 -L%s -lhookline-fortran -Linstalled -lhookline", quoted, quoted);
    bool suits = compiles(doctor, compiler, arguments);
    free(arguments);
    free(quoted);
    free(folder);
    return suits;
}

static void explain_failure(struct doctor *doctor, const char *compiler, const char *name,
                            const char *output)
{
    const char *lost =
        "`use hookline` and `use yomhook` with it. Its programs can still be profiled.";
    trial_write_file(doctor, "empty.f90", "end\n");
    if (!compiles(doctor, compiler, "empty.f90")) {
        finding_advise(finding_add(doctor, CHECK, VERDICT_LIMITED,
                                   "%s compiles no program at all: %s", name,
                                   trial_line(output, "error")),
                       lost, "load your compiler's module, or name the compiler in FC.", NULL);
        return;
    }
    char *fix = alloc_format(
        "hookline-site -o ~/hookline-fortran fortran %s, and then the flags that it names.",
        compiler);
    char *admin_fix = alloc_format("hookline-site fortran %s adds them for all users.", compiler);
    finding_advise(finding_add(doctor, CHECK, VERDICT_LIMITED,
                               "%s cannot use the installed modules: %s", name,
                               trial_line(output, "error:")),
                   lost, fix, admin_fix);
    free(admin_fix);
    free(fix);
}

static void check_compiler(struct doctor *doctor, const char *compiler, const char *name)
{
    link_installation(doctor);
    trial_write_file(doctor, "regions.f90",
                     "use hookline\ncall hookline_begin('a')\ncall hookline_end('a')\nend\n");
    struct trial trial =
        compile(doctor, compiler, "-Iinstalled/../include regions.f90 -Linstalled -lhookline");
    if (trial.status == 0)
        finding_add(doctor, CHECK, VERDICT_OK,
                    "%s compiles and links a program with `use hookline`.", name);
    else if (has_added_modules(doctor, compiler, name))
        finding_add(doctor, CHECK, VERDICT_OK,
                    "%s has modules of its own: pkg-config --cflags --libs hookline-%s", name,
                    name);
    else
        explain_failure(doctor, compiler, name, trial.output);
    free(trial.output);
}

void doctor_check_fortran(struct doctor *doctor)
{
    const char *chosen = getenv("FC");
    chosen = chosen && *chosen ? chosen : NULL;
    char *path = trial_find_command(chosen ? (const char *const[]){chosen, NULL} : usual_compilers);
    char *quoted = path ? text_shell_quoted(path) : NULL;
    if (path || chosen)
        check_compiler(doctor, path ? quoted : chosen, path ? file_base_name(path) : chosen);
    else
        finding_add(doctor, CHECK, VERDICT_ABSENT,
                    "No Fortran compiler is on the PATH; FC may name one.");
    free(quoted);
    free(path);
}

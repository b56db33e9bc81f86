/* Whether the libraries are found and preloaded, and a keeper saves what they record. */
#include <string.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "doctor/doctor.h"
#include "run/environment.h"
#include "store/record_reader.h"

#define CHECK "recording"
#define ALL_IS_LOST "everything: programs run unrecorded."

/* Under a launcher, `hookline run` may end a moment before its keeper has written. */
static bool record_appears(const struct doctor *doctor)
{
    char *folder = alloc_format("%s/run", doctor->scratch);
    bool found = false;
    for (int attempt = 0; attempt < 100 && !found; attempt++) {
        record_files files = record_list(folder);
        ARRAY_EACH (file, &files)
            found |= file->header.entry_count > 0;
        record_list_free(&files);
        if (!found)
            clock_sleep(10 * NS_PER_MS);
    }
    free(folder);
    return found;
}

void doctor_check_recording(struct doctor *doctor)
{
    const char *reinstall = "run make install PREFIX=DIR again, and keep its bin and lib together.";
    char *problem = environment_check_libraries(doctor->library_folder);
    if (problem) {
        finding_advise(finding_add(doctor, CHECK, VERDICT_FAILED, "%s.", problem), ALL_IS_LOST,
                       reinstall, NULL);
        free(problem);
        return;
    }
    struct trial run = trial_run(
        doctor, (const char *[]){
                    "/bin/sh", "-c",
                    "unset HOOKLINE_WAIT_FOR_DEBUGGER; exec \"$0\" run --quiet -o run /bin/sh -c :",
                    doctor->executable, NULL});
    bool is_refused = strstr(run.output, "ld.so") || strstr(run.output, "shared librar");
    bool is_recorded = run.status == 0 && !is_refused && record_appears(doctor);
    if (is_recorded && strchr(doctor->library_folder, ' '))
        finding_advise(finding_add(doctor, CHECK, VERDICT_LIMITED,
                                   "A trial run was recorded, but %s has a space, so its libraries "
                                   "are found through LD_LIBRARY_PATH.",
                                   doctor->library_folder),
                       "all of a program whose script or launcher replaces LD_LIBRARY_PATH.",
                       "add to that variable and keep what it holds, or move the installation to "
                       "a path without spaces.",
                       NULL);
    else if (is_recorded)
        finding_add(doctor, CHECK, VERDICT_OK,
                    "A trial run was recorded, with the libraries in %s.", doctor->library_folder);
    else
        finding_advise(
            finding_add(doctor, CHECK, VERDICT_FAILED, "A trial run failed: %s",
                        *run.output ? trial_line(run.output, "hookline") : "nothing was saved."),
            ALL_IS_LOST,
            is_refused ? reinstall
                       : "follow that message; check ulimit -a and the HOOKLINE_ "
                         "variables, and that Hookline was built for this system.",
            NULL);
    free(run.output);
}

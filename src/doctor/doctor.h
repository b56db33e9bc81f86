/* `hookline doctor`: tries what Hookline depends on, and says how to get what is lacking. */
#ifndef HOOKLINE_DOCTOR_DOCTOR_H
#define HOOKLINE_DOCTOR_DOCTOR_H

#include "base/json.h"

/* From the worst. ABSENT is for what there is nothing to check of. */
enum verdict { VERDICT_FAILED, VERDICT_LIMITED, VERDICT_OK, VERDICT_ABSENT, VERDICT_COUNT };

struct doctor {
    json_t *findings;
    char *executable, *library_folder;
    char *scratch;  /* the current folder of the commands that it tries */
    char *launcher; /* what the MPI launcher says of its version, or NULL */
    char *program;  /* as the user named it, or NULL */
};

/* findings.c. `admin_fix` may be NULL. */
json_t *finding_add(struct doctor *doctor, const char *check, enum verdict verdict,
                    const char *format, ...) __attribute__((format(printf, 4, 5)));
void finding_advise(json_t *finding, const char *lost, const char *fix, const char *admin_fix);
size_t doctor_count(const struct doctor *doctor, enum verdict verdict);
void doctor_print(const struct doctor *doctor, bool as_json);

/* trials.c. Whatever is tried runs in a child, for a limited time: a seccomp filter may kill it. */
struct trial {
    int status;   /* its exit status, or -1 if it was killed or could not start */
    char *output; /* standard output and error; the caller frees it */
};

bool trials_open(struct doctor *doctor);
void trials_close(struct doctor *doctor);
struct trial trial_call(int (*function)(const void *), const void *argument);
struct trial trial_run(const struct doctor *doctor, const char *const *command);

/* Of a function that returns 0 or an errno. Being killed counts as EPERM. */
int trial_error(int (*function)(const void *), const void *argument);
void trial_write_file(const struct doctor *doctor, const char *name, const char *text);

/* The first line that has the word, or else the first of all. It lasts until the next call. */
const char *trial_line(const char *output, const char *word);

/* The first word of a file of /proc or /sys, or "unknown". It lasts until the next call. */
const char *trial_setting(const char *path);

/* The absolute path of the first of these commands that is on the PATH, or NULL. */
char *trial_find_command(const char *const *names);

/* The shared libraries that the loader gives a program, and the first that it does not find. */
json_t *trial_libraries(const char *path, char **missing);

void doctor_check_recording(struct doctor *doctor);
void doctor_check_perf(struct doctor *doctor);
void doctor_check_ptrace(struct doctor *doctor);
void doctor_check_clock(struct doctor *doctor);
void doctor_check_mpi(struct doctor *doctor);
void doctor_check_fortran(struct doctor *doctor);
void doctor_check_program(struct doctor *doctor, const char *path);
void doctor_check_program_mpi(struct doctor *doctor, const char *path, const json_t *libraries);

#endif

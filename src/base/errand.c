#include "base/errand.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/cores.h"

static char *do_work(const struct errand *errand, size_t *bytes)
{
    char *result;
    FILE *out = alloc_checked(open_memstream(&result, bytes));
    errand->work(out, errand->subject);
    fclose(out);
    return result;
}

/* The length goes first, so that a result cut short is noticed. */
static _Noreturn void serve(const struct errand *errand, int pipe_end)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDERR_FILENO); /* one line of progress is enough */
    size_t bytes;
    const char *result = do_work(errand, &bytes);
    FILE *out = alloc_checked(fdopen(pipe_end, "w"));
    fwrite(&bytes, sizeof bytes, 1, out);
    fwrite(result, 1, bytes, out);
    _exit(fclose(out) != 0);
}

struct errand errand_start(errand_work *work, const void *subject)
{
    struct errand errand = {.work = work, .subject = subject};
    int ends[2];
    if (cores_usable() < 2 || pipe2(ends, O_CLOEXEC) != 0)
        return errand;
    errand.pid = fork();
    if (errand.pid == 0)
        serve(&errand, ends[1]);
    close(ends[1]);
    errand.result = alloc_checked(fdopen(ends[0], "r"));
    return errand;
}

void *errand_finish(struct errand *errand, size_t *bytes)
{
    bool announced = errand->result && fread(bytes, sizeof *bytes, 1, errand->result) == 1;
    char *result = announced ? alloc_zeroed(*bytes + 1, 1) : NULL;
    bool whole = announced && fread(result, 1, *bytes, errand->result) == *bytes;
    if (errand->result)
        fclose(errand->result);
    if (errand->pid > 0)
        waitpid(errand->pid, NULL, 0);
    if (whole)
        return result;
    free(result);
    return do_work(errand, bytes);
}

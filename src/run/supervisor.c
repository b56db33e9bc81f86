#include "run/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/file.h"

enum { WITNESS_PATIENCE_MS = 50 };

static sigset_t taken, original_mask;
static struct sigaction original_child_action;

/* All but those of job control, which stop and continue the whole group anyway. */
static void take_signals(void)
{
    static bool done;
    if (done)
        return;
    done = true;
    sigfillset(&taken);
    const int left[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    for (size_t i = 0; i < sizeof left / sizeof *left; i++)
        sigdelset(&taken, left[i]);
    sigprocmask(SIG_BLOCK, &taken, &original_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_child_action);
}

/* Killing `hookline run` kills the command, as killing the command would have. */
static pid_t fork_dependent(void)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL), getppid() != parent))
        raise(SIGKILL);
    return child;
}

/* A signal to the process group or to the whole job reaches the command by itself, and must not be
 * passed on as well: a second SIGTERM makes many programs skip their clean-up. The witness is a
 * bystander in our group that tells which signals it got too. */
struct witness {
    pid_t pid;
    int pipe;
};

static struct witness start_witness(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork_dependent();
    if (pid == 0) {
        prctl(PR_SET_NAME, "signal-witness");
        dup2(ends[1], STDOUT_FILENO);
        close(STDERR_FILENO);
        file_close_above(STDOUT_FILENO);
        for (;;) {
            char number = (char)sigwaitinfo(&taken, NULL);
            if (number > 0 && write(STDOUT_FILENO, &number, 1) < 0)
                _exit(0);
        }
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool witness_got(struct witness witness, int number)
{
    char seen = 0;
    while (seen != number &&
           poll(&(struct pollfd){witness.pipe, POLLIN, 0}, 1, WITNESS_PATIENCE_MS) > 0 &&
           read(witness.pipe, &seen, 1) == 1)
        continue;
    return seen == number;
}

static void stop_witness(struct witness witness)
{
    if (witness.pid > 0) {
        kill(witness.pid, SIGKILL);
        waitpid(witness.pid, NULL, 0);
    }
    if (witness.pipe >= 0)
        close(witness.pipe);
}

/* Those at the other end of the command's pipes must see them close when the command closes them.
 */
static void let_go_of_files(void)
{
    file_close_above(STDERR_FILENO);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDERR_FILENO)
        close(nothing);
}

bool supervisor_run(int (*work)(void *), void *argument, struct outcome *outcome)
{
    take_signals();
    pid_t child = fork_dependent();
    if (child == 0) {
        sigaction(SIGCHLD, &original_child_action, NULL);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        exit(work(argument));
    }
    if (child < 0)
        return false;
    let_go_of_files();
    struct witness witness = start_witness();
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, WNOHANG, &usage) == 0) {
        int number = sigwaitinfo(&taken, NULL);
        if (number > 0 && number != SIGCHLD && !witness_got(witness, number))
            kill(child, number);
    }
    stop_witness(witness);
    while (sigtimedwait(&taken, NULL, &(struct timespec){0}) > 0)
        continue;
    outcome->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->cpu_ns = ns_from_timeval(usage.ru_utime) + ns_from_timeval(usage.ru_stime);
    return true;
}

_Noreturn void supervisor_end_like(const struct outcome *outcome)
{
    if (!outcome->signal)
        exit(outcome->exit_code);
    prctl(PR_SET_DUMPABLE, 0); /* our core dump would replace the command's */
    signal(outcome->signal, SIG_DFL);
    raise(outcome->signal);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, outcome->signal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    _exit(128 + outcome->signal);
}

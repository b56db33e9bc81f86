/* Starts the keeper so that the program cannot tell: no SIGCHLD, no child for wait() to find, no
 * fork handlers, and no copy of its memory. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "arch/arch.h"
#include "arena/arena.h"
#include "link/keeper_link.h"

/* glibc's own name for clone, which sanitizers do not wrap. */
extern int __clone(int (*start)(void *), void *stack, int flags, void *argument, ...);

enum { STACK_BYTES = 32768, BACKLOG = 4096 };

struct spawn {
    const struct session *session;
    int listener;
    char *stacks;
    volatile bool failed; /* never set under Valgrind, whose children share no memory */
};

static void arrange_descriptors(int listener)
{
    RAW_CALL(SYS_dup3, listener, KEEPER_LISTENER_DESCRIPTOR, 0); /* fails if it is there already */
    RAW_CALL(SYS_fcntl, KEEPER_LISTENER_DESCRIPTOR, F_SETFD, 0);
    for (int standard = 0; standard < KEEPER_LISTENER_DESCRIPTOR; standard++) {
        RAW_CALL(SYS_close, standard);
        RAW_CALL(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    }
}

/* It never returns, so AddressSanitizer's marks on its stack would fall to a later mapping. */
__attribute__((no_sanitize_address)) static int become_keeper(void *argument)
{
    struct spawn *spawn = argument;
    const struct session *session = spawn->session;
    const char *arguments[KEEPER_ARGUMENT_COUNT + 1] = {
        KEEPER_NAME,
        [KEEPER_SESSION] = session->id_text,
        [KEEPER_EARLIEST] = session->earliest_text,
        [KEEPER_START_FOLDER] = session->start_folder,
        [KEEPER_OUTPUT] = session->output,
        [KEEPER_PROGRAM] = session->program,
        [KEEPER_WITHOUT_FILES] = session->without_files ? "without-files" : "",
    };
    RAW_CALL(SYS_setsid);
    arrange_descriptors(spawn->listener);
    /* Whoever listens is the peer that clients see, and they need the keeper's own pid. */
    RAW_CALL(SYS_listen, KEEPER_LISTENER_DESCRIPTOR, BACKLOG);
    RAW_CALL(SYS_execve, session->executable, arguments, session->environment);
    spawn->failed = true;
    return 1;
}

/* Its end hands the keeper to init. */
static int go_between(void *argument)
{
    struct spawn *spawn = argument;
    if (__clone(become_keeper, spawn->stacks + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD,
                spawn) < 0)
        spawn->failed = true;
    return 0;
}

bool keeper_spawn(const struct session *session, int listener)
{
    struct spawn spawn = {session, listener, pages_alloc(2 * STACK_BYTES), false};
    if (!spawn.stacks)
        return false;
    int saved_errno = errno;
    /* The children share our memory, so none of the program's handlers may run in them. */
    uint64_t all = UINT64_MAX, before = 0;
    RAW_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    int child = __clone(go_between, spawn.stacks + 2 * STACK_BYTES, CLONE_VM | CLONE_VFORK, &spawn);
    if (child > 0)
        RAW_CALL(SYS_wait4, child, NULL, __WALL, NULL);
    RAW_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    errno = saved_errno;
    pages_free(spawn.stacks, 2 * STACK_BYTES);
    return child > 0 && !spawn.failed;
}

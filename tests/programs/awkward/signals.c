/* Blocks, waits for, handles and inspects signals. */
#include "scenario.h"

#include <poll.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static volatile sig_atomic_t received[NSIG];

static void count_signal(int number)
{
    received[number]++;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static sigset_t block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    return all;
}

static long bits_of(const sigset_t *set)
{
    long bits = 0;
    for (int number = 1; number < 32; number++)
        bits |= (long)sigismember(set, number) << number;
    return bits;
}

static void *show_mask(void *unused)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    SHOW(bits_of(&mask));
    return unused;
}

static void alarm_soon(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
}

static void blocked(void)
{
    block_all();
    in_thread(busy_thread);
    in_thread(show_mask);
    spin(20);
    sigset_t pending;
    sigpending(&pending);
    SHOW(bits_of(&pending));
}

static void wait_for_any(void)
{
    sigset_t all = block_all();
    busy_work();
    alarm_soon();
    SHOW(sigwaitinfo(&all, NULL));
    for (long end = cpu_ms() + 30; cpu_ms() < end;)
        REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
    int descriptor = signalfd(-1, &all, 0);
    spin(20);
    alarm_soon();
    struct signalfd_siginfo info = {0};
    SHOW(read(descriptor, &info, sizeof info));
    SHOW(info.ssi_signo);
}

static void suspend(void)
{
    sigset_t none;
    sigemptyset(&none);
    handle(SIGALRM, count_signal, 0);
    block_all();
    busy_work();
    alarm_soon();
    sigsuspend(&none);
    SHOW(received[SIGALRM]);
    for (long end = cpu_ms() + 30; cpu_ms() < end;)
        REQUIRE(ppoll(NULL, 0, &(struct timespec){0}, &none) == 0);
    show_mask(NULL);
}

static void own_urgent(void)
{
    handle(SIGURG, count_signal, 0);
    busy_work();
    raise(SIGURG);
    kill(getpid(), SIGURG);
    SHOW(received[SIGURG]);
    sysv_signal(SIGURG, count_signal);
    raise(SIGURG);
    raise(SIGURG);
    SHOW(received[SIGURG]);
    SHOW(signal(SIGURG, SIG_IGN) == SIG_DFL);
    spin(20);
}

static void awaited_urgent(void)
{
    sigset_t all = block_all();
    busy_work();
    kill(getpid(), SIGURG);
    siginfo_t info = {0};
    SHOW(sigtimedwait(&all, &info, &(struct timespec){.tv_sec = 5}));
    SHOW(info.si_pid == getpid());
    spin(20);
    SHOW(sigtimedwait(&all, &info, &(struct timespec){0}));
    handle(SIGURG, count_signal, 0);
    raise(SIGURG);
    SHOW(received[SIGURG]);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    SHOW(received[SIGURG]);
}

/* Its handler does not ask for calls to be restarted, so the read ends. */
static void urgent_interrupts(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    handle(SIGURG, count_signal, 0);
    busy_work();
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 100 && usleep(10000) == 0; i++)
            kill(getppid(), SIGURG);
        _exit(write(ends[1], "x", 1) != 1);
    }
    SHOW(read(ends[0], &(char){0}, 1));
    block_all();
    kill(child, SIGKILL);
}

static void block_in_handler(int number)
{
    block_all();
}

/* The return from a handler restores the mask without a call of sigprocmask. */
static void mask_restored_unseen(void)
{
    handle(SIGUSR1, block_in_handler, 0);
    handle(SIGURG, count_signal, 0);
    raise(SIGUSR1);
    show_mask(NULL);
    raise(SIGURG);
    SHOW(received[SIGURG]);
    busy_work();
}

static void *show_alternate_stack(void *unused)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    SHOW(stack.ss_flags);
    SHOW(stack.ss_size);
    return unused;
}

static void show_actions(void)
{
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%d: ignored %d, handled %d, flags %x, mask %lx\n", number,
               action.sa_handler == SIG_IGN, action.sa_handler == count_signal,
               action.sa_flags & (SA_RESTART | SA_ONSTACK | SA_SIGINFO), bits_of(&action.sa_mask));
    }
}

static void read_back(void)
{
    show_mask(NULL);
    show_actions();
    show_alternate_stack(NULL);
    in_thread(show_alternate_stack);
    handle(SIGUSR1, count_signal, SA_ONSTACK);
    block_all();
    busy_work();
    show_mask(NULL);
    show_actions();
}

static void restore_by_jump(void)
{
    static sigjmp_buf place;
    if (!sigsetjmp(place, 1)) {
        block_all();
        siglongjmp(place, 1);
    }
    handle(SIGUSR1, count_signal, 0);
    raise(SIGUSR1);
    SHOW(received[SIGUSR1]);
    busy_work();
}

static void work_in_handler(int number)
{
    spin(30);
    count_signal(number);
}

static void handler_works(void)
{
    handle(SIGUSR1, (void (*)(int))(void (*)(void))busy_work, 0);
    SHOW(raise(SIGUSR1));
}

/* It has room for one signal frame and little else, above a page that faults. */
static void small_alternate_stack(void)
{
    size_t page = sysconf(_SC_PAGESIZE), bytes = 6144;
    char *memory = mmap(NULL, page + 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(memory, page, PROT_NONE);
    while (sigaltstack(&(stack_t){.ss_sp = memory + page, .ss_size = bytes}, NULL) != 0)
        bytes += 1024;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    busy_work(); /* also binds clock_gettime, which takes more stack than there is */
    raise(SIGUSR1);
    SHOW(received[SIGUSR1]);
    show_alternate_stack(NULL);
}

/* Says each signal that it gets, until SIGRTMIN + 1. Real-time signals queue, so none is merged. */
static void listen_for_signals(void)
{
    sigset_t all = block_all();
    if (arguments[2])
        setpgid(0, 0); /* as timeout(1) does */
    printf("%d\n", (int)getpid());
    for (siginfo_t info; sigwaitinfo(&all, &info) != SIGRTMIN + 1;)
        printf("%d\n", info.si_signo);
}

int main(int count, char **words)
{
    static const struct scenario all[] = {
        {"blocked", blocked},
        {"wait_for_any", wait_for_any},
        {"suspend", suspend},
        {"own_urgent", own_urgent},
        {"awaited_urgent", awaited_urgent},
        {"urgent_interrupts", urgent_interrupts},
        {"mask_restored_unseen", mask_restored_unseen},
        {"read_back", read_back},
        {"restore_by_jump", restore_by_jump},
        {"handler_works", handler_works},
        {"small_alternate_stack", small_alternate_stack},
        {"listen", listen_for_signals},
        {0},
    };
    return run_scenario(words, all);
}

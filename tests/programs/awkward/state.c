/* Depends on state that a careless sampler would disturb. */
#include "scenario.h"

#include <execinfo.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <threads.h>
#include <ucontext.h>

/* These calls return early if any signal arrives while they are in the kernel. */
static void long_transfers(void)
{
    enum { BYTES = 8 << 20 };
    static char buffer[BYTES];
    int zero = open("/dev/zero", O_RDONLY), ends[2];
    busy_work();
    for (int i = 0; i < 20; i++)
        REQUIRE(read(zero, buffer, BYTES) == BYTES);
    SHOW(getrandom(buffer, BYTES, 0));
    REQUIRE(pipe(ends) == 0);
    pid_t reader = fork();
    if (reader == 0) {
        close(ends[1]);
        while (read(ends[0], buffer, BYTES) > 0)
            continue;
        _exit(0);
    }
    for (int i = 0; i < 5; i++)
        SHOW(write(ends[1], buffer, BYTES));
    close(ends[1]);
    SHOW(status_of(reader));
}

static ucontext_t home, coroutine;

static void work_and_yield(void)
{
    busy_work();
    for (;;)
        swapcontext(&coroutine, &home);
}

/* The stack is too small for a signal frame, and lies above a page that faults. */
static void coroutines(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(memory, page, PROT_NONE);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = 1024};
    makecontext(&coroutine, work_and_yield, 0);
    for (long end = cpu_ms() + 120; cpu_ms() < end;)
        REQUIRE(swapcontext(&home, &coroutine) == 0);
}

static void *show_backtrace(void *unused)
{
    void *frames[64];
    int depth = backtrace(frames, 64);
    for (long end = cpu_ms() + 20; cpu_ms() < end;)
        REQUIRE(backtrace(frames, 64) == depth);
    char **names = backtrace_symbols(frames, depth);
    for (int i = 0; i < depth; i++)
        printf("%.*s\n", (int)strcspn(names[i], "["), names[i]);
    free(names);
    return unused;
}

static void backtraces(void)
{
    busy_work();
    show_backtrace(NULL);
    in_thread(show_backtrace);
}

static void show_descriptors(void)
{
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("%d has flags %x\n", descriptor, fcntl(descriptor, F_GETFL));
}

static void descriptors(void)
{
    show_descriptors();
    in_thread(busy_thread);
    spin(20);
    SHOW(open("/dev/null", O_RDONLY));
    show_descriptors();
}

static atomic_int started_all;

static void *work_briefly(void *unused)
{
    spin(10);
    return unused;
}

static void *start_threads(void *unused)
{
    for (int i = 0; i < 20; i++)
        in_thread(work_briefly);
    started_all = 1;
    return unused;
}

/* Code that redirects its output with close and open relies on getting the lowest number. */
static void descriptors_while_threads_start(void)
{
    pthread_t thread;
    int lowest = dup(0), other_numbers = 0;
    close(lowest);
    pthread_create(&thread, NULL, start_threads, NULL);
    while (!started_all) {
        int descriptor = dup(0);
        other_numbers |= descriptor != lowest;
        close(descriptor);
    }
    pthread_join(thread, NULL);
    SHOW(other_numbers);
    busy_work();
}

static void *keep_flags(void *unused)
{
    SHOW(errno);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    fesetround(FE_UPWARD);
    feraiseexcept(FE_OVERFLOW);
    errno = EDOM;
    busy_work();
    SHOW(errno);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    SHOW(fegetround());
    return unused;
}

static void flags(void)
{
    keep_flags(NULL);
    in_thread(keep_flags);
}

static void *outlive(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    busy_work();
    puts("done");
    return NULL;
}

static void main_leaves_first(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive, (void *)pthread_self());
    pthread_exit(NULL);
}

static void clean_up(void *cleaned)
{
    ++*(int *)cleaned;
}

static void *spin_until_cancelled(void *cleaned)
{
    pthread_cleanup_push(clean_up, cleaned);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (volatile unsigned i = 0;; i++)
        continue;
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(void)
{
    int cleaned = 0;
    for (int i = 0; i < 12; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, spin_until_cancelled, &cleaned);
        usleep(1000 * i);
        pthread_cancel(thread);
        REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
    SHOW(cleaned);
    in_thread(busy_thread);
}

static int c11_work(void *unused)
{
    busy_work();
    return -7;
}

static void c11_threads(void)
{
    thrd_t thread;
    int result = 0;
    SHOW(thrd_create(&thread, c11_work, NULL));
    SHOW(thrd_join(thread, &result));
    SHOW(result);
}

static void smallest_thread_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, sysconf(_SC_THREAD_STACK_MIN));
    REQUIRE(pthread_create(&thread, &attributes, busy_thread, NULL) == 0);
    SHOW(pthread_join(thread, NULL));
}

/* Its output may be closed, so the exit status tells which standard descriptors are open. */
static void standard_descriptors(void)
{
    busy_work();
    int open_ones = 0;
    for (int descriptor = 0; descriptor < 3; descriptor++)
        open_ones |= (fcntl(descriptor, F_GETFD) >= 0) << descriptor;
    exit(open_ones);
}

int main(int count, char **words)
{
    static const struct scenario all[] = {
        {"long_transfers", long_transfers},
        {"coroutines", coroutines},
        {"backtraces", backtraces},
        {"descriptors", descriptors},
        {"descriptors_while_threads_start", descriptors_while_threads_start},
        {"flags", flags},
        {"main_leaves_first", main_leaves_first},
        {"cancel", cancel},
        {"c11_threads", c11_threads},
        {"smallest_thread_stack", smallest_thread_stack},
        {"standard_descriptors", standard_descriptors},
        {0},
    };
    return run_scenario(words, all);
}

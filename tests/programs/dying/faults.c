/* Ways to end in C. Each function that has a marked line is the one that a report must name. */
#include "../awkward/scenario.h"

#include <assert.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

/* They are there whenever Hookline is. */
void hookline_begin(const char *name) __attribute__((weak));
void hookline_end(const char *name) __attribute__((weak));

static volatile int *volatile nowhere;
static void (*volatile callback)(void);
static volatile int sink;

static inline __attribute__((always_inline)) void inlined_store(void)
{
    *nowhere = 1; /* HERE */
}

NOINLINE static void null_pointer(void)
{
    inlined_store(); /* HERE */
    sink = 0;
}

static void open_regions(void)
{
    hookline_begin("step");
    hookline_begin("closed");
    hookline_end("closed");
    hookline_begin("physics");
}

static void in_regions(void)
{
    open_regions();
    null_pointer();
}

static void killed_in_regions(void)
{
    enum { BYTES = 64 << 20 };
    REQUIRE(mmap(NULL, BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) !=
            MAP_FAILED);
    open_regions();
    spin(1200); /* the keeper looks at memory only now and then */
    raise(SIGKILL);
}

static void bus_error(void)
{
    volatile char *empty = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    sink = (unsigned char)*empty; /* HERE */
}

static void read_only(void)
{
    volatile char *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 1; /* HERE */
}

static void illegal_instruction(void)
{
    sink = 1;
#ifdef __x86_64__
    __asm__ volatile("ud2"); /* HERE */
#else
    __asm__ volatile("udf 0"); /* HERE */
#endif
}

static void failed_assert(void)
{
    assert(sink == 42); /* HERE */
}

NOINLINE static void overrun(char *bytes, size_t count)
{
    for (volatile char *next = bytes; count--;)
        *next++ = 'A';
}

__attribute__((stack_protect)) static void smashed_canary(void)
{
    char bytes[16];
    overrun(bytes, 32 + (size_t)sink);
} /* HERE */

static void smashed_stack(void)
{
    char bytes[16];
    overrun(bytes, 256 + (size_t)sink);
}

static void garbage_stack_pointer(void)
{
    long garbage = strtol(arguments[2], NULL, 0);
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%rsp; push %0" : : "r"(garbage));
#else
    __asm__ volatile("mov sp, %0; str %0, [sp]" : : "r"(garbage));
#endif
}

static void null_function(void)
{
    callback(); /* HERE */
    sink = 0;
}

static void wild_pointer(void)
{
    *(volatile int *)0x123456789000 = 1; /* HERE */
}

static void wild_index(void)
{
    volatile char local[16] = {0};
    local[sink - (12L << 20)] = local[0]; /* HERE */
}

static void wild_coroutine(void)
{
    static char stack[65536];
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, wild_pointer, 0);
    swapcontext(&caller, &coroutine);
}

static void *idle(void *result)
{
    return result;
}

/* With a second thread, malloc holds its lock when it finds the damage. */
static void corrupted_heap(void)
{
    in_thread(idle);
    char *volatile last = malloc(100000);
    overrun(last, 100032 + (size_t)sink);
    last = malloc(100000); /* HERE */
    free(last);
}

static void interrupted(void)
{
    signal(SIGINT, SIG_DFL); /* a shell's background job ignores it */
    raise(SIGINT);           /* HERE */
    sink = 0;
}

static void cpu_limit(void)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){0, 100});
    while (!sink) /* HERE */
        continue;
}

static void exits(void)
{
    exit(5); /* HERE */
}

static pthread_barrier_t all_ready;

static void *fault_with_the_rest(void *result)
{
    spin(arguments[3] ? strtol(arguments[3], NULL, 10) : 0);
    pthread_barrier_wait(&all_ready);
    null_pointer();
    return result;
}

static void together(void)
{
    unsigned count = (unsigned)strtol(arguments[2], NULL, 10);
    pthread_barrier_init(&all_ready, NULL, count);
    for (pthread_t thread; --count;)
        REQUIRE(pthread_create(&thread, NULL, fault_with_the_rest, NULL) == 0);
    fault_with_the_rest(NULL);
}

/* Speaks when the report of the fault is in the log, which is a file. */
static void *watch_the_log(void *result)
{
    pthread_barrier_wait(&all_ready);
    while (lseek(STDERR_FILENO, 0, SEEK_END) == 0)
        continue;
    puts("outlived the fault");
    return result;
}

static void watched(void)
{
    pthread_t thread;
    pthread_barrier_init(&all_ready, NULL, 2);
    REQUIRE(pthread_create(&thread, NULL, watch_the_log, NULL) == 0);
    fault_with_the_rest(NULL);
}

/* A process that has just been forked has no recording yet. */
static void in_child(void)
{
    pid_t child = fork();
    if (child == 0)
        null_pointer();
    busy_work();
    SHOW(status_of(child));
}

int main(int count, char **words)
{
    static const struct scenario scenarios[] = {
        {"null_pointer", null_pointer},
        {"in_regions", in_regions},
        {"killed_in_regions", killed_in_regions},
        {"bus_error", bus_error},
        {"read_only", read_only},
        {"illegal_instruction", illegal_instruction},
        {"failed_assert", failed_assert},
        {"smashed_canary", smashed_canary},
        {"smashed_stack", smashed_stack},
        {"garbage_stack_pointer", garbage_stack_pointer},
        {"null_function", null_function},
        {"wild_pointer", wild_pointer},
        {"wild_index", wild_index},
        {"wild_coroutine", wild_coroutine},
        {"corrupted_heap", corrupted_heap},
        {"interrupted", interrupted},
        {"cpu_limit", cpu_limit},
        {"exits", exits},
        {"together", together},
        {"watched", watched},
        {"in_child", in_child},
        {0},
    };
    return count > 1 ? run_scenario(words, scenarios) : 6;
}

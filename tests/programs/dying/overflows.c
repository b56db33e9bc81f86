/* Usage: overflows PLACE WAY. Overflows the stack of some thread in some way. */
#include "../awkward/scenario.h"

#include <omp.h>
#include <sys/mman.h>
#include <ucontext.h>

static volatile int sink = 1;

/* NOLINTBEGIN(misc-no-recursion) */
NOINLINE static void recursion(void)
{
    volatile char frame[200];
    frame[0] = 1;
    if (sink)
        recursion(); /* HERE */
    sink = (unsigned char)frame[0];
}

static void pong(void);

NOINLINE static void mutual(void)
{
    if (sink)
        pong(); /* HERE */
    sink = 2;
}

NOINLINE static void pong(void)
{
    if (sink)
        mutual(); /* HERE */
    sink = 3;
}
/* NOLINTEND(misc-no-recursion) */

NOINLINE static void huge_array(void)
{
    volatile char array[(size_t)sink << 30];
    array[0] = 1;
    sink = (unsigned char)array[0];
}

/* The stack pointer lands in the program's data, so the fault is far from it. */
NOINLINE static void array_over_data(void)
{
    enum { DATA_BYTES = 1 << 20 };
    char *top = (char *)__builtin_frame_address(0) - (size_t)__builtin_frame_address(0) % 4096;
    size_t bytes = (size_t)sink << 30;
    REQUIRE(mmap(top - bytes - DATA_BYTES / 2, DATA_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED);
    volatile char array[bytes];
    for (size_t i = 0; i < bytes; i += 4096)
        array[i] = 1;
    sink = (unsigned char)array[0];
}

static void overflow(void)
{
    static const struct scenario ways[] = {{"recursion", recursion},
                                           {"mutual", mutual},
                                           {"huge_array", huge_array},
                                           {"array_over_data", array_over_data},
                                           {0}};
    run_scenario(arguments + 1, ways);
}

static void *overflow_thread(void *result)
{
    overflow();
    return result;
}

static void on_pthread(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 512 << 10);
    REQUIRE(pthread_create(&thread, &attributes, overflow_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

static void on_worker(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        overflow();
    sink = 0;
}

static void on_coroutine(void)
{
    enum { BYTES = 65536 };
    static ucontext_t caller, coroutine;
    char *stack = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, 4096, PROT_NONE);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = BYTES};
    makecontext(&coroutine, overflow, 0);
    swapcontext(&caller, &coroutine);
}

int main(int count, char **words)
{
    static const struct scenario places[] = {{"main", overflow},
                                             {"pthread", on_pthread},
                                             {"worker", on_worker},
                                             {"coroutine", on_coroutine},
                                             {0}};
    return count == 3 ? run_scenario(words, places) : 99;
}

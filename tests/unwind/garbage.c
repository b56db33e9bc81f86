/* Whatever the registers and the stack hold, an unwinding ends, without a fault. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "format/hash.h"
#include "shapes.h"

enum { PAGE_BYTES = 65536, STACK_WORDS = PAGE_BYTES / 8, ROUNDS = 2000 };

static uint64_t *stack; /* between two pages that cannot be read */
static uint64_t return_addresses[8];

static uint64_t next_random(void)
{
    static uint64_t count;
    return hash_word(hash_word(1, ++count), 2);
}

static uint64_t tempting_word(void)
{
    uint64_t choice = next_random() % 8, number = next_random();
    if (choice == 0)
        return number;
    if (choice == 1)
        return (number % 64) - 32;
    if (choice == 2)
        return (uint64_t)qsort + number % 400000;
    if (choice == 3)
        return return_addresses[number % 8];
    if (choice == 4)
        return (uint64_t)stack - 64 + number % (PAGE_BYTES + 128);
    return (uint64_t)(stack + number % STACK_WORDS);
}

static void scramble(ucontext_t *context, uint64_t pc, uint64_t sp)
{
    uint64_t words[sizeof context->uc_mcontext / 8];
    for (size_t i = 0; i < sizeof words / 8; i++)
        words[i] = tempting_word();
    memcpy(&context->uc_mcontext, words, sizeof words);
#if defined(__x86_64__)
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
#else
    context->uc_mcontext.pc = pc;
    context->uc_mcontext.sp = sp;
#endif
}

static FRAME void keep_return_address(void)
{
    static unsigned count;
    return_addresses[count++ % 8] = (uint64_t)__builtin_return_address(0);
}

static void keep_trampoline(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)details;
    (void)context;
    return_addresses[7] = (uint64_t)__builtin_return_address(0);
}

static void prepare(void)
{
    char *pages = mmap(NULL, 3UL * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    stack = (uint64_t *)(pages + PAGE_BYTES);
    CHECK(mprotect(stack, PAGE_BYTES, PROT_READ | PROT_WRITE) == 0);
    for (int i = 0; i < 3; i++) {
        forget_callers();
        call_through_shapes(keep_return_address);
        keep_return_address();
    }
    handle_signal(SIGUSR1, keep_trampoline, 0);
    raise(SIGUSR1);
}

static void unwind_garbage(void)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (unsigned i = 0; round % 50 == 0 && i < STACK_WORDS; i++)
            stack[i] = tempting_word();
        ucontext_t context;
        scramble(&context, tempting_word(), tempting_word());
        errno = EDOM;
        sample_context(&context);
        CHECK(errno == EDOM);
        CHECK(sample.stack.depth >= 1 && sample.stack.depth <= SAMPLE_CAPACITY);
        for (uint32_t i = 0; i < sample.stack.depth; i++)
            CHECK(frame_module(sample.frames[i]) < registered_count ||
                  frame_module(sample.frames[i]) == FRAME_MODULE_MARKER);
    }
}

/* The promise includes the guard page, where the stack pointer is after an overflow. */
static void garbage_in_a_promised_stack(void)
{
    unwinder_set_stack(own_unwinder(), (uint64_t)stack - PAGE_BYTES, (uint64_t)stack + PAGE_BYTES);
    unwind_garbage();
}

static void garbage_in_another_stack(void)
{
    unwinder_set_stack(own_unwinder(), 0, 0);
    unwind_garbage();
}

static void wild_addresses_give_a_cut_stack(void)
{
    const uint64_t wild[] = {0, 1, 4096, (uint64_t)stack - 8, 1ULL << 47, 1ULL << 63, UINT64_MAX};
    for (unsigned i = 0; i < 7 * 7; i++) {
        unwind_blocked(own_unwinder(), wild[i / 7], wild[i % 7], empty_sample());
        CHECK(!sample.stack.whole && sample.stack.depth == 1);
        CHECK(sample.frames[0] == frame_marker(MARKER_UNKNOWN_CODE));
    }
}

/* An emulator refuses the filter, but it lacks that system call anyway. */
static FRAME void with_process_vm_readv_refused(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0);
    unwind_garbage();
    NOTE_CALLER();
    sample_here();
    check_callers_from(2);
}

int main(void)
{
    RUN(prepare);
    RUN(garbage_in_a_promised_stack);
    RUN(garbage_in_another_stack);
    RUN(wild_addresses_give_a_cut_stack);
    RUN(with_process_vm_readv_refused);
    return 0;
}

/* Interrupts prologues, epilogues, the PLT, lazy binding and the vDSO: after every instruction
 * where a program can step itself, and otherwise by a timer. The outer frames must never change. */
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

#include "untabled.h"

enum { WANTED_SAMPLES = 5000, ALARM_MICROSECONDS = 100 };

static struct sample outside; /* sample_here, the function that steps, and the outer frames */
static volatile sig_atomic_t checking;
static volatile unsigned sample_count, vdso_count;

static void check_sample(int number, siginfo_t *details, void *context)
{
    (void)details;
    if (!checking)
        return;
    sample_context(context);
    uint32_t outer = outside.stack.depth - 2;
    CHECK(sample.stack.whole && sample.stack.depth > outer);
    const uint64_t *first_outer = sample.frames + sample.stack.depth - outer;
    CHECK(memcmp(first_outer, outside.frames + 2, outer * sizeof(uint64_t)) == 0);
    CHECK(first_outer[-1] - outside.frames[1] < 256);
    vdso_count += strcmp(registered[frame_module(sample.frames[0])].path, MODULE_VDSO_PATH) == 0;
    sample_count++;
    if (number == SIGALRM)
        set_alarm(ALARM_MICROSECONDS);
}

#if defined(__x86_64__)
static FRAME void set_interrupts(bool on)
{
    const uint64_t trap_flag = 0x100;
    uint64_t flags = __builtin_ia32_readeflags_u64();
    __builtin_ia32_writeeflags_u64(on ? flags | trap_flag : flags & ~trap_flag);
}
#else
static void set_interrupts(bool on)
{
    set_alarm(on ? ALARM_MICROSECONDS : 0);
}
#endif

static FRAME void interrupt_throughout(continuation *work)
{
    char array[sample_count % 2 + 16]; /* so that a wrong frame pointer shows */
    keep(array);
    sample_count = 0;
    sample_here();
    outside = sample;
    checking = true;
    set_interrupts(true);
    while (sample_count < WANTED_SAMPLES) {
        forget_callers();
        work();
    }
    checking = false;
    set_interrupts(false);
    keep(array);
}

static int compare_letters(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

static FRAME void use_libc(void)
{
    char letters[] = "unwinding";
    struct timespec now;
    qsort(letters, sizeof letters, 1, compare_letters);
    clock_gettime(CLOCK_MONOTONIC, &now);
    CHECK(strtod("2.5", NULL) > 2);
}

static FRAME void use_shapes(void)
{
    call_through_shapes(use_libc);
}

static FRAME void do_nothing(void)
{
    keep(NULL);
}

static FRAME void use_untabled_code(void)
{
    realigning_kernel(do_nothing);
    plain_kernel(do_nothing);
    untabled_framed(2, note_caller, do_nothing);
    untabled_frameless(2, note_caller, do_nothing);
}

static void code_with_tables(void)
{
    interrupt_throughout(use_shapes);
    CHECK(vdso_count > 0 || getauxval(AT_SYSINFO_EHDR) == 0);
}

static void code_without_tables(void)
{
    interrupt_throughout(use_untabled_code);
}

int main(void)
{
    static char alternate[1 << 18];
    CHECK(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL) == 0);
    handle_signal(SIGTRAP, check_sample, SA_ONSTACK);
    handle_signal(SIGALRM, check_sample, SA_ONSTACK);
    RUN(code_with_tables);
    RUN(code_without_tables);
    return 0;
}

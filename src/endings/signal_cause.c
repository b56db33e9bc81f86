/* The cause behind a signal. */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "endings/cause.h"
#include "link/plumbing.h"

#define MEBIBYTE (1024ULL * 1024)

/* Linux maps nothing below this, so a fault there is a null pointer with an offset. */
enum { NULL_PAGES_BYTES = 65536, DEEP_RECURSION = 100 };

const char *cause_signal_name(int signal)
{
    static char numbered[24];
    snprintf(numbered, sizeof numbered, "signal %d", signal);
    return ending_signal_name(signal) ? ending_signal_name(signal) : numbered;
}

static double deepest_recursion(const json_t *frames)
{
    double deepest = 0;
    JSON_EACH (frame, frames)
        deepest = row_number(frame, "repeats") > deepest ? row_number(frame, "repeats") : deepest;
    return deepest;
}

static char *advise_stack(const struct ending_item *ending, const json_t *frames)
{
    uint64_t mib = 8;
    while (mib < 4 * ending->stack_bytes / MEBIBYTE ||
           mib < 2 * (ending->stack_wanted_bytes / MEBIBYTE))
        mib *= 2;
    const char *opening = deepest_recursion(frames) >= DEEP_RECURSION
                              ? "If the recursion is meant to go this deep, try"
                              : "Make large arrays allocatable, or try";
    if (ending->flags & ENDING_MAIN_THREAD)
        return alloc_format("%s: ulimit -s %" PRIu64 " (or unlimited)", opening, mib * 1024);
    if (cause_frames_have(frames, "role", "openmp"))
        return alloc_format("%s: export OMP_STACKSIZE=%" PRIu64 "M", opening, mib);
    return alloc_format("%s: ulimit -s %" PRIu64 ", or more in pthread_attr_setstacksize", opening,
                        mib * 1024);
}

static char *size_in_binary_units(uint64_t bytes)
{
    uint64_t tenths = bytes * 10 / MEBIBYTE;
    return bytes < MEBIBYTE ? alloc_format("%" PRIu64 " KiB", bytes / 1024)
                            : alloc_format("%.12g MiB", (double)tenths / 10);
}

static struct verdict of_overflow(const struct ending_item *ending, const json_t *frames)
{
    struct verdict verdict = {"stack-overflow", NULL, NULL};
    if (!ending->stack_bytes) {
        verdict.text =
            alloc_text("Stack overflow (SIGSEGV), on a stack that the program made itself");
        return verdict;
    }
    char *size = size_in_binary_units(ending->stack_bytes),
         *wanted = size_in_binary_units(ending->stack_wanted_bytes);
    bool jumped = ending->stack_wanted_bytes > ending->stack_bytes + ending->stack_bytes / 8;
    verdict.text = alloc_format("Stack overflow (SIGSEGV): the thread's stack of %s is %s%s", size,
                                jumped ? "too small for " : "used up", jumped ? wanted : "");
    verdict.advice = advise_stack(ending, frames);
    free(size);
    free(wanted);
    return verdict;
}

static char *describe_segfault(const struct ending_item *ending)
{
    if (ending->signal_code == SI_KERNEL)
        return alloc_text("a pointer holds garbage, or is not aligned for a vector instruction");
    if (ending->address < NULL_PAGES_BYTES)
        return alloc_format("a null pointer%s, address 0x%" PRIx64,
                            ending->address ? " or an unallocated array" : "", ending->address);
    return alloc_format(ending->signal_code == SEGV_ACCERR ? "address 0x%" PRIx64
                                                             " is read-only or protected"
                                                           : "nothing is at address 0x%" PRIx64,
                        ending->address);
}

static const char *describe_arithmetic(int code)
{
    static const char *const kinds[] = {
        [FPE_INTDIV] = "integer divide by zero",
        [FPE_INTOVF] = "integer overflow",
        [FPE_FLTDIV] = "floating-point division by zero",
        [FPE_FLTOVF] = "floating-point overflow",
        [FPE_FLTUND] = "floating-point underflow",
        [FPE_FLTRES] = "inexact floating-point result",
        [FPE_FLTINV] = "floating-point invalid operation, such as 0/0 or sqrt(-1)",
    };
    return (size_t)code < COUNT_OF(kinds) && kinds[code] ? kinds[code] : "of an unknown kind";
}

/* For a signal that the kernel raised at an instruction. */
static struct verdict explain_fault(const struct ending_item *ending)
{
    switch (ending->signal) {
    case SIGSEGV:
        return (struct verdict){.text = describe_segfault(ending)};
    case SIGBUS:
        if (ending->signal_code == SI_KERNEL)
            return (struct verdict){
                .text = alloc_text("the stack pointer or frame pointer holds garbage")};
        return (struct verdict){
            .text = alloc_format(ending->signal_code == BUS_ADRALN
                                     ? "address 0x%" PRIx64 " is misaligned"
                                     : "address 0x%" PRIx64 " has no memory behind it",
                                 ending->address),
            .advice = alloc_text(
                "A mapped file may have been cut short or replaced, or /dev/shm may be full.")};
    case SIGILL:
        return (struct verdict){
            .text = alloc_text("the processor cannot run this instruction"),
            .advice = alloc_text(
                "The code may be built for another processor (-march), or the compiler put a trap "
                "where it must never arrive.")};
    case SIGFPE:
        return (struct verdict){
            .text = alloc_text(describe_arithmetic(ending->signal_code)),
            .advice = ending->flags & ENDING_OUR_FLOAT_TRAP && ending->signal_code != FPE_INTDIV
                          ? alloc_text("Without --trap-fpe, the program would have gone on.")
                          : NULL};
    default:
        return (struct verdict){0};
    }
}

/* `hookline run` passes signals on, and is not their source. */
static char *describe_sender(const struct ending_item *ending)
{
    if (ending->signal_code == SI_TIMER)
        return alloc_text("from a timer of its own");
    if (ending->flags & ENDING_OWN_SIGNAL)
        return alloc_text("raised by the program itself");
    if (ending->signal_code == SI_KERNEL && ending->signal == SIGINT)
        return alloc_text("from the terminal");
    bool named = ending->sender[0] && strcmp(ending->sender, "hookline") != 0;
    return named ? alloc_format("sent by %s", ending->sender) : NULL;
}

static char *first_line_without_stop(const char *message)
{
    int length = (int)strcspn(message, "\n");
    return alloc_format("%.*s", length - (length && message[length - 1] == '.'), message);
}

static struct verdict of_crash(const struct facts *facts)
{
    static const struct {
        const char *cause, *title;
    } crashes[] = {
        [SIGSEGV] = {"segfault", "Segmentation fault"},
        [SIGBUS] = {"bus-error", "Bus error"},
        [SIGILL] = {"illegal-instruction", "Illegal instruction"},
        [SIGTRAP] = {"illegal-instruction", "Trap instruction"},
        [SIGSYS] = {"illegal-instruction", "Forbidden system call"},
        [SIGFPE] = {"arithmetic", "Arithmetic error"},
        [SIGABRT] = {"abort", "Aborted"},
    };
    const struct ending_item *ending = &facts->ending;
    struct verdict verdict = {0};
    if (!facts->has_stack)
        verdict.text = alloc_text("no handler could run, so the exact place is not known");
    else if (ending->signal_code > 0)
        verdict = explain_fault(ending);
    else if (*ending->message)
        verdict.text = first_line_without_stop(ending->message);
    else if (ending->signal != SIGABRT || !(ending->flags & ENDING_OWN_SIGNAL))
        verdict.text = describe_sender(ending);
    char *detail = verdict.text;
    verdict.cause = crashes[ending->signal].cause;
    verdict.text =
        alloc_format("%s (%s)%s%s", crashes[ending->signal].title,
                     cause_signal_name(ending->signal), detail ? ": " : "", detail ? detail : "");
    free(detail);
    return verdict;
}

static const char *reason_for(const struct ending_item *ending)
{
    switch (ending->signal) {
    case SIGXCPU:
        return ": its CPU time limit was reached";
    case SIGXFSZ:
        return ": a file grew past the limit (ulimit -f)";
    case SIGPIPE:
        return ": nothing reads its output any more";
    default:
        if (ending->flags & ENDING_AT_TIME_LIMIT || strcmp(ending->sender, "timeout") == 0)
            return ": its time limit was reached";
        if (ending->signal == SIGTERM && strcmp(ending->sender, "slurmstepd") == 0)
            return ": the job was cancelled or reached its time limit, or another task failed";
        return ending->signal == SIGTERM && !plumbing_is_launcher(ending->sender) &&
                       ending->signal_code != SI_TIMER && !(ending->flags & ENDING_OWN_SIGNAL)
                   ? "; a batch job may have reached its time limit"
                   : "";
    }
}

struct verdict cause_of_signal(const struct facts *facts, const json_t *frames)
{
    const struct ending_item *ending = &facts->ending;
    if (ending->flags & ENDING_STACK_OVERFLOW)
        return of_overflow(ending, frames);
    if (signal_is_crash(ending->signal))
        return of_crash(facts);
    if (ending->signal == SIGKILL)
        return (struct verdict){
            "killed", alloc_text("Killed by SIGKILL, whose sender cannot be known"), NULL};
    char *sender =
        ending->signal == SIGPIPE || ending->signal == SIGXFSZ ? NULL : describe_sender(ending);
    char *text = alloc_format("Terminated by %s%s%s%s", cause_signal_name(ending->signal),
                              sender ? ", " : "", sender ? sender : "", reason_for(ending));
    free(sender);
    return (struct verdict){"terminated", text, NULL};
}

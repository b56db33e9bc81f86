/* Dr.Hook's choices of signals and traps, applied to Hookline's own handling. */
#include <stdlib.h>
#include <sys/resource.h>

#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"
#include "runtime/endings/endings.h"
#include "runtime/endings/float_traps.h"
#include "runtime/signals/signal_set.h"
#include "runtime/signals/signals.h"

static bool ends_process_by_default(int number)
{
    return !(signal_bit(number) &
             (signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(SIGCHLD) |
              signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH) |
              signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU)));
}

static bool is_caught_by_drhook(int number)
{
    return signal_bit(number) &
           (signal_bit(SIGABRT) | signal_bit(SIGBUS) | signal_bit(SIGSEGV) | signal_bit(SIGSTKFLT) |
            signal_bit(SIGFPE) | signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGINT) |
            signal_bit(SIGQUIT) | signal_bit(SIGTERM) | signal_bit(SIGXCPU) | signal_bit(SIGXFSZ) |
            signal_bit(SIGSYS) | hooks.options.caught_signals);
}

static void dump_core(int number)
{
    (void)number;
    abort();
}

static void allow_core_dumps(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_CORE, &limit);
}

void hook_signals_apply(void)
{
    const struct hook_options *options = &hooks.options;
    if (!options->init_signals || !process.purpose.signals)
        return;
    for (int number = 1; number < NSIG; number++) {
        if (!ends_process_by_default(number))
            continue;
        bool ignored = options->ignored_signals & signal_bit(number),
             restored = options->restored_signals & signal_bit(number);
        if (ignored || restored)
            signal_uncover(number);
        else if (is_caught_by_drhook(number))
            fatal_signals_add(number);
        if (!ignored && (restored || (options->keywords & DRHOOK_NO_PROPAGATION &&
                                      is_caught_by_drhook(number))))
            signal(number, SIG_DFL);
    }
    const struct hook_numbers *number = &options->number;
    bool dumps = number->gencore && number->gencore_signal > 0 && number->gencore_signal < NSIG &&
                 number->gencore_signal != SIGABRT;
    if (dumps)
        signal((int)number->gencore_signal, dump_core);
    if (dumps || hook_names_proc(options, number->allow_coredump))
        allow_core_dumps();
}

void hook_signals_arm_thread(void)
{
    const struct hook_numbers *number = &hooks.options.number;
    if (!hooks.asked_for || !hooks.options.init_signals || !process.purpose.signals ||
        hooks.options.ignored_signals & signal_bit(SIGFPE) || float_traps_chosen)
        return;
    unsigned traps = (number->trapfpe_invalid ? TRAP_INVALID : 0) |
                     (number->trapfpe_divbyzero ? TRAP_DIVISION : 0) |
                     (number->trapfpe_overflow ? TRAP_OVERFLOW : 0);
    float_traps_set(number->trapfpe ? traps : 0);
}

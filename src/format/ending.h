/* A process's last words: the facts of its ending, and where its threads were. */
#ifndef HOOKLINE_FORMAT_ENDING_H
#define HOOKLINE_FORMAT_ENDING_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LAST_STACK_DEPTH 192

struct last_frame {
    uint64_t frame;
    uint64_t repeats; /* how often it is in the stack; only the innermost has an entry */
};

/* After a MARKER_PARALLEL come the frames of the thread that started the parallel region. */
struct last_stack {
    uint32_t slot; /* or NO_SLOT */
    int32_t tid;
    uint32_t depth;
    uint32_t starter_slot;                      /* of the outermost parallel region, or NO_SLOT */
    uint64_t starter_ticks;                     /* when that region began */
    struct last_frame frames[LAST_STACK_DEPTH]; /* innermost first */
};

#define NO_SLOT UINT32_MAX

enum ending_kind {
    ENDING_NONE = 0,
    ENDING_EXIT = 1,
    ENDING_SIGNAL = 2,
    ENDING_MPI_ABORT = 3,
    ENDING_TRACEBACK = 4, /* no ending: the program asked where it is */
};

enum ending_flag {
    ENDING_OWN_SIGNAL = 1 << 0, /* the process sent it itself */
    ENDING_STACK_OVERFLOW = 1 << 1,
    ENDING_ABORT_CALLED = 1 << 2, /* hookline_abort */
    ENDING_EXCEPTION = 1 << 3,
    ENDING_AT_TIME_LIMIT = 1 << 4, /* near the end time that the batch system had announced */
    ENDING_OUR_FLOAT_TRAP = 1 << 5,
    ENDING_MAIN_THREAD = 1 << 6,
    ENDING_REGIONS_ONLY = 1 << 7, /* a traceback in the Open FUSION Toolkit's layout is wanted */
};

struct ending_item {
    uint32_t kind;
    uint32_t flags;
    uint64_t epoch_ns;
    int32_t signal, signal_code;
    int32_t exit_code;
    uint32_t region_depth;
    uint64_t address;
    uint64_t stack_bytes, stack_wanted_bytes; /* after an overflow; 0 if unknown */
    char sender[16];                          /* the name of the process that sent the signal */
    char type[256];                           /* an exception's, mangled */
    char message[512];
    uint32_t region_names[64]; /* of the open calls, innermost first */
    struct last_stack stack;
};

/* Such as "SIGTERM", or NULL. */
static inline const char *ending_signal_name(int number)
{
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGUSR1] = "SIGUSR1", [SIGSEGV] = "SIGSEGV", [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
        [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS",
    };
    return (unsigned)number < sizeof names / sizeof *names ? names[number] : NULL;
}

/* A fault, or an abort, as opposed to a signal that asks the process to end. */
static inline bool signal_is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static inline bool ending_is_crash(const struct ending_item *ending)
{
    return ending->kind == ENDING_MPI_ABORT || ending->flags & ENDING_EXCEPTION ||
           signal_is_crash(ending->signal);
}

#endif

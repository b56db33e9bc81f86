/* What the unwinder's tests share. A failed check ends the program with a message. */
#ifndef HOOKLINE_TESTS_UNWIND_HARNESS_H
#define HOOKLINE_TESTS_UNWIND_HARNESS_H

#include <signal.h>

#include "unwind/unwind.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define RUN(test) (start_test(#test), test())

/* A function that keeps its own frame, under its own name. */
#if defined(__clang__)
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

/* The compiler's word on a function's caller, against which stacks are checked. */
#define NOTE_CALLER() note_caller(__builtin_return_address(0))

enum { SAMPLE_CAPACITY = 512, MODULE_CAPACITY = 1200 };

struct sample {
    struct call_stack stack;
    uint64_t frames[SAMPLE_CAPACITY];
};

struct registered_module {
    char path[512];
    struct module_identity identity;
};

extern struct registered_module registered[MODULE_CAPACITY];
extern uint32_t registered_count;

/* Each thread's latest stack, which a failure prints. */
extern _Thread_local struct sample sample;

_Noreturn void fail(const char *file, int line, const char *condition);
_Noreturn void skip(const char *reason);

/* Forgets the noted callers and, the first time, sets up the calling process. */
void start_test(const char *name);

/* A fresh address space takes over the table of registered modules. */
struct address_space *new_address_space(int pid);
struct unwinder *new_unwinder(struct address_space *space);

/* Every thread but the first calls this before it takes a sample. */
void adopt_thread(void);
struct unwinder *own_unwinder(void);
struct address_space *own_address_space(void);

struct call_stack *empty_sample(void);
void sample_context(const void *context);
void sample_here(void);

void note_caller(const void *return_address);
void forget_callers(void);

/* From the loader's own tables. The module must have been registered. */
uint64_t expected_frame(const void *address);

/* Checks that the sample is whole, with the noted callers in a row from `index` on. */
void check_callers_from(uint32_t index);

typedef void signal_handler(int number, siginfo_t *details, void *context);
void handle_signal(int number, signal_handler *handler, int flags);

/* Sends one SIGALRM; 0 cancels it. With an interval timer, a slow handler would run forever. */
void set_alarm(long microseconds);

/* Prints why, if the kernel does not copy memory for this process, as under an emulator. */
bool lacks_process_vm_readv(const char *skipped_test);

#endif

#include "harness.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

enum { CALLER_CAPACITY = 128 };

struct registered_module registered[MODULE_CAPACITY];
uint32_t registered_count;
_Thread_local struct sample sample;

static const char *test_name = "set-up";
static struct address_space *own_space;
static _Thread_local struct unwinder *thread_unwinder;
static _Thread_local const char *callers[CALLER_CAPACITY];
static _Thread_local unsigned caller_count;

void fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s: expected %s\nThe last stack is %s:\n", file, line, test_name,
            condition, sample.stack.whole ? "whole" : "cut");
    for (uint32_t i = 0; i < sample.stack.depth && i < 40; i++) {
        uint32_t module = frame_module(sample.frames[i]);
        fprintf(stderr, "  %s+%#lx\n",
                module < registered_count ? registered[module].path : "marker",
                frame_address(sample.frames[i]));
    }
    _exit(1);
}

void skip(const char *reason)
{
    fprintf(stderr, "skipped: %s\n", reason);
    _exit(77);
}

static void *allocate(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static uint32_t register_module(void *context, const char *path,
                                const struct module_identity *identity)
{
    CHECK(context == registered);
    CHECK(path[0] == '/' || strcmp(path, MODULE_VDSO_PATH) == 0);
    CHECK(registered_count < MODULE_CAPACITY && strlen(path) < sizeof registered->path);
    memcpy(registered[registered_count].path, path, strlen(path) + 1);
    registered[registered_count].identity = *identity;
    return registered_count++;
}

struct address_space *new_address_space(int pid)
{
    struct loader_anchors anchors;
    loader_anchors_find(&anchors);
    struct address_space *space = allocate(address_space_bytes(MODULE_SLOTS));
    address_space_init(space, MODULE_SLOTS, pid, &anchors, register_module, registered);
    registered_count = 0;
    return space;
}

struct unwinder *new_unwinder(struct address_space *space)
{
    struct unwinder *unwinder = allocate(unwinder_bytes());
    unwinder_init(unwinder, space);
    return unwinder;
}

void adopt_thread(void)
{
    pthread_attr_t attributes;
    void *low;
    size_t bytes;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &low, &bytes) == 0);
    pthread_attr_destroy(&attributes);
    thread_unwinder = new_unwinder(own_space);
    unwinder_set_stack(thread_unwinder, (uint64_t)low, (uint64_t)low + bytes);
}

void start_test(const char *name)
{
    test_name = name;
    forget_callers();
    if (own_space == NULL) {
        own_space = new_address_space(0);
        adopt_thread();
    }
}

struct unwinder *own_unwinder(void)
{
    return thread_unwinder;
}

struct address_space *own_address_space(void)
{
    return own_space;
}

struct call_stack *empty_sample(void)
{
    sample.stack = (struct call_stack){.frames = sample.frames, .capacity = SAMPLE_CAPACITY};
    return &sample.stack;
}

void sample_context(const void *context)
{
    unwind_context(thread_unwinder, context, empty_sample());
}

FRAME void sample_here(void)
{
    ucontext_t context;
    CHECK(getcontext(&context) == 0);
    sample_context(&context);
}

void note_caller(const void *return_address)
{
    CHECK(caller_count < CALLER_CAPACITY);
    callers[caller_count++] = return_address;
}

void forget_callers(void)
{
    caller_count = 0;
}

struct search {
    uint64_t address, bias;
    char path[PATH_MAX];
};

static int search_module(struct dl_phdr_info *module, size_t bytes, void *context)
{
    (void)bytes;
    struct search *search = context;
    for (unsigned i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &module->dlpi_phdr[i];
        if (header->p_type != PT_LOAD ||
            search->address - module->dlpi_addr - header->p_vaddr >= header->p_memsz)
            continue;
        search->bias = module->dlpi_addr;
        const char *name = module->dlpi_name[0] != 0 ? module->dlpi_name : program_invocation_name;
        CHECK(realpath(name, search->path) != NULL);
        return 1;
    }
    return 0;
}

uint64_t expected_frame(const void *address)
{
    struct search search = {.address = (uint64_t)address};
    if (dl_iterate_phdr(search_module, &search) == 0)
        return frame_marker(MARKER_UNKNOWN_CODE);
    for (uint32_t i = 0; i < registered_count; i++)
        if (strcmp(registered[i].path, search.path) == 0)
            return frame_make(i, search.address - search.bias);
    char path[PATH_MAX];
    for (uint32_t i = 0; i < registered_count; i++)
        if (realpath(registered[i].path, path) != NULL && strcmp(path, search.path) == 0)
            return frame_make(i, search.address - search.bias);
    fail(__FILE__, __LINE__, search.path);
}

void check_callers_from(uint32_t index)
{
    CHECK(sample.stack.whole);
    CHECK(caller_count > 0 && index + caller_count <= sample.stack.depth);
    for (unsigned i = 0; i < caller_count; i++)
        CHECK(sample.frames[index + i] == expected_frame(callers[caller_count - 1 - i] - 1));
}

void handle_signal(int number, signal_handler *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

void set_alarm(long microseconds)
{
    struct itimerval timer = {.it_value = {0, microseconds}};
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

bool lacks_process_vm_readv(const char *skipped_test)
{
    char byte = 0;
    struct iovec place = {&byte, 1};
    bool lacks = process_vm_readv(getpid(), &place, 1, &place, 1, 0) != 1;
    if (lacks)
        printf("skipped %s: this system refuses process_vm_readv\n", skipped_test);
    return lacks;
}

/* The stack of a child must be the one that libdw finds, frame for frame. */
#include <elfutils/libdwfl.h>
#include <string.h>

#include "child.h"

struct comparison {
    Dwfl *session;
    uint32_t depth;
};

static int compare_frame(Dwfl_Frame *frame, void *context)
{
    struct comparison *comparison = context;
    Dwarf_Addr pc, bias;
    bool interrupted;
    CHECK(dwfl_frame_pc(frame, &pc, &interrupted));
    Dwfl_Module *module = dwfl_addrmodule(comparison->session, pc);
    CHECK(module != NULL && dwfl_module_getelf(module, &bias) != NULL);
    CHECK(comparison->depth < sample.stack.depth);
    uint64_t ours = sample.frames[comparison->depth++];
    CHECK(frame_address(ours) == pc - bias - !interrupted);

    const unsigned char *id;
    GElf_Addr id_address;
    const struct module_identity *identity = &registered[frame_module(ours)].identity;
    int id_bytes = dwfl_module_build_id(module, &id, &id_address);
    CHECK(id_bytes == (int)identity->build_id_bytes);
    CHECK(id_bytes == 0 || memcmp(id, identity->build_id, identity->build_id_bytes) == 0);
    return DWARF_CB_OK;
}

/* The standard search could ask a debuginfod server. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

static void compare_stacks(continuation *work)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    struct child child = start_child(work);
    unwind_blocked(new_unwinder(new_address_space(child.pid)), child.pc, child.sp, empty_sample());
    CHECK(sample.stack.whole);

    struct comparison comparison = {dwfl_begin(&callbacks), 0};
    CHECK(dwfl_linux_proc_report(comparison.session, child.pid) == 0);
    CHECK(dwfl_report_end(comparison.session, NULL, NULL) == 0);
    CHECK(dwfl_linux_proc_attach(comparison.session, child.pid, false) == 0);
    dwfl_getthread_frames(comparison.session, child.pid, compare_frame, &comparison);
    if (comparison.depth == 0)
        skip("libdw may not stop a child here");
    CHECK(comparison.depth == sample.stack.depth);
    dwfl_end(comparison.session);
    end_child(child);
}

static int block_in_comparison(const void *a, const void *b)
{
    call_through_shapes(block_for_good);
    return a != b;
}

static FRAME void sort(void)
{
    char letters[] = "a stack through libc";
    qsort(letters, sizeof letters, 1, block_in_comparison);
}

static void sort_in_handler(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)details;
    (void)context;
    sort();
}

static FRAME void raise_signal(void)
{
    handle_signal(SIGUSR1, sort_in_handler, 0);
    raise(SIGUSR1);
}

static void through_libc(void)
{
    compare_stacks(sort);
}

static void through_a_signal(void)
{
    compare_stacks(raise_signal);
}

int main(void)
{
    RUN(through_libc);
    RUN(through_a_signal);
    return 0;
}

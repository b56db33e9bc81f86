/* Dr.Hook's timeline: a line at the start, at the end, and when resident memory has jumped. */
#include <sys/resource.h>

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"

/* Memory grows only by a page fault, which is cheaper to ask about. It may shrink at any time. */
enum { LOOK_ANYWAY_EVERY = 16 };

static _Atomic uint64_t printed_bytes;

static bool is_wanted(void)
{
    return hook_names_proc(&hooks.options, hooks.options.number.timeline) &&
           process.state == RECORDING_ON;
}

static void add_decimal(struct text *text, const char *label, uint64_t units, uint64_t per_one)
{
    text_add(text, " ");
    text_add(text, hooks.options.number.timeline_format == 1 ? "" : label);
    text_add_number(text, units / per_one, 10);
    text_add(text, ".");
    for (uint64_t place = per_one / 10; place; place /= 10)
        text_add_number(text, units / place % 10, 10);
}

static void add_mebibytes(struct text *text, const char *label, uint64_t bytes)
{
    add_decimal(text, label, bytes * 100 >> 20, 100);
}

static void print_line(char mark, const char *name, int thread)
{
    char bytes[1400];
    struct text text = {bytes, sizeof bytes, 0};
    struct drhook_memory memory = hook_memory_read();
    bool labelled = hooks.options.number.timeline_format != 1;
    printed_bytes = hook_resident_bytes();
    hook_line_begin(&text, thread, (int)RAW_CALL(SYS_gettid), "timeline");
    text_add(&text, (const char[]){'t', 'l', ':', mark, ' ', '\0'});
    add_decimal(&text, "wall=",
                (clock_ns(CLOCK_MONOTONIC) - process.arena.header->info.started.ns) / NS_PER_US,
                1000000);
    if (labelled) {
        add_decimal(&text, "cpu=", cpu_time_ns(process_cpu_time()) / NS_PER_MS, 1000);
        add_mebibytes(&text, "hwm=", memory.peak_resident_bytes);
    }
    add_mebibytes(&text, "rss=", memory.resident_bytes);
    add_mebibytes(&text, "curheap=", labelled ? memory.heap_bytes : memory.peak_resident_bytes);
    add_mebibytes(&text, "stack=", memory.stack_bytes);
    add_mebibytes(&text, "vmpeak=", memory.peak_virtual_bytes);
    if (labelled) {
        text_add(&text, " pag=");
        text_add_number(&text, memory.major_faults, 10);
    }
    text_add(&text, " '");
    text_add_printable(&text, name);
    text_add(&text, "'[#");
    text_add_number(&text, (uint64_t)thread, 10);
    text_add(&text, "]\n");
    hook_write((int)hooks.options.number.timeline_unitno, &text);
}

void hook_timeline_begin(void)
{
    if (is_wanted())
        print_line('B', "#PROGRAM BEGIN", 1);
}

void hook_timeline_end(void)
{
    if (is_wanted())
        print_line('E', "#PROGRAM END", 1);
}

void hook_timeline_check(char mark, const char *name)
{
    static _Thread_local long calls, checks, seen_faults;
    const struct hook_numbers *number = &hooks.options.number;
    if (!is_wanted() || ++calls < number->timeline_freq)
        return;
    calls = 0;
    int thread = hooks_thread_number();
    if (number->timeline_thread >= 0 && thread > number->timeline_thread)
        return;
    struct rusage usage = {0};
    RAW_CALL(SYS_getrusage, RUSAGE_SELF, &usage);
    if (usage.ru_minflt + usage.ru_majflt == seen_faults && ++checks % LOOK_ANYWAY_EVERY)
        return;
    seen_faults = usage.ru_minflt + usage.ru_majflt;
    int64_t change = (int64_t)(hook_resident_bytes() - printed_bytes);
    if (change && (change < 0 ? -change : change) >= number->timeline_mb * (1 << 20) / 1000)
        print_line(mark, name, thread);
}

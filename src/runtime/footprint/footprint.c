#include "runtime/footprint/footprint.h"

#include <sys/resource.h>

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

/* A kill leaves no time to measure the stack. */
#define STACK_INTERVAL_NS (100 * NS_PER_MS)

enum { STACK_THRIFT = 2000 };

struct usage {
    uint64_t faults, peak_bytes, preemptions;
};

static struct usage read_usage(void)
{
    struct rusage usage = {0};
    RAW_CALL(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (struct usage){(uint64_t)(usage.ru_minflt + usage.ru_majflt),
                          (uint64_t)usage.ru_maxrss * 1024, (uint64_t)usage.ru_nivcsw};
}

static void remember(struct footprint *footprint, struct usage usage)
{
    footprint->faults = usage.faults;
    footprint->peak_bytes = usage.peak_bytes;
    footprint->preemptions = usage.preemptions;
}

static void *add_item(const struct thread *thread, enum stream_kind kind, const void *item,
                      size_t bytes, enum arena_need need)
{
    struct stream stream = stream_open(&process.arena, kind, thread->slot, bytes);
    return stream_append(&stream, item, 1, need);
}

void footprint_start(struct thread *thread)
{
    struct footprint *footprint = &thread->footprint;
    if (!process.purpose.files)
        return;
    if (!footprint->item)
        footprint->item = add_item(thread, STREAM_FOOTPRINT, &(struct footprint_item){0},
                                   sizeof *footprint->item, NEED_NAMES);
    struct stack_extent stack = thread_stack_extent();
    footprint->stack_top = stack.top;
    footprint->stack_bytes = stack.bytes;
    footprint->stack_due_ns = footprint->faults_at_stack = 0;
    remember(footprint, read_usage());
}

static void note_stack(struct footprint *footprint, uint64_t bytes)
{
    if (bytes <= footprint->item->stack_bytes)
        return;
    footprint->item->stack_bytes = bytes;
    footprint->item->stack_limit_bytes = footprint->stack_bytes;
}

/* The program may have raised the main thread's limit. */
static void follow_limit(struct thread *thread)
{
    if (thread == thread_current)
        thread->footprint.stack_bytes = thread_stack_extent().bytes;
}

static void watch_stack(struct thread *thread, uint64_t stack_pointer, uint64_t now_ns)
{
    struct footprint *footprint = &thread->footprint;
    uint64_t depth = footprint->stack_top - stack_pointer;
    if (depth < footprint->stack_bytes && depth > footprint->item->sampled_stack_bytes) {
        footprint->item->sampled_stack_bytes = depth;
        footprint->item->deepest_sample = thread->item->last_sample;
        note_stack(footprint, depth);
    }
    if (now_ns < footprint->stack_due_ns || footprint->faults == footprint->faults_at_stack)
        return;
    follow_limit(thread);
    note_stack(footprint, stack_depth_bytes(footprint->stack_top, footprint->stack_bytes, false));
    uint64_t affordable_ns = STACK_THRIFT * (clock_ns(CLOCK_MONOTONIC) - now_ns);
    footprint->stack_due_ns =
        now_ns + (affordable_ns > STACK_INTERVAL_NS ? affordable_ns : STACK_INTERVAL_NS);
    footprint->faults_at_stack = footprint->faults;
}

static void add_touch(struct thread *thread, struct touch touch)
{
    static struct touch_ring empty;
    struct footprint *footprint = &thread->footprint;
    if (!footprint->ring)
        footprint->ring = add_item(thread, STREAM_TOUCHES, &empty, sizeof empty, NEED_DETAIL);
    if (!footprint->ring)
        return;
    uint64_t count = footprint->ring->count;
    footprint->ring->touches[count % TOUCH_RING_SIZE] = touch;
    __atomic_store_n(&footprint->ring->count, count + 1, __ATOMIC_RELEASE);
}

void footprint_sample(struct thread *thread, uint64_t stack_pointer, uint64_t now_ns,
                      bool in_kernel)
{
    struct footprint *footprint = &thread->footprint;
    if (!footprint->item)
        return;
    struct usage usage = read_usage();
    bool paused = process_is_paused();
    if (usage.faults > footprint->faults)
        add_touch(thread, (struct touch){.ns = now_ns,
                                         .peak_bytes = usage.peak_bytes > footprint->peak_bytes
                                                           ? usage.peak_bytes
                                                           : 0,
                                         .leaf = paused ? 0 : thread->item->last_sample,
                                         .faults = (usage.faults - footprint->faults) & INT32_MAX,
                                         .in_kernel = in_kernel});
    if (!paused)
        footprint->item->preemptions +=
            saturating_difference(usage.preemptions, footprint->preemptions);
    remember(footprint, usage);
    watch_stack(thread, stack_pointer, now_ns);
}

void footprint_settle(struct thread *thread)
{
    struct footprint *footprint = &thread->footprint;
    if (!footprint->item)
        return;
    follow_limit(thread);
    note_stack(footprint, stack_depth_bytes(footprint->stack_top, footprint->stack_bytes, true));
}

/* A tick that finds the thread in the kernel, but in no system call, has met a page fault, and its
 * signal arrives at the faulting instruction. Such samples share out the kernel's exact count. */
#include "runtime/sample/faults.h"

#include <sys/auxv.h>
#include <sys/resource.h>

#include "arch/system_calls.h"
#include "runtime/core/process.h"

#define THREAD_ARENA_BYTES (63ULL << 20) /* glibc's 64 MiB, less its own needs */
#define LEAST_FAULT_NS 500

static struct fault_reading read_faults(void)
{
    struct rusage usage = {0};
    RAW_CALL(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (struct fault_reading){(uint64_t)(usage.ru_minflt + usage.ru_majflt),
                                  (uint64_t)usage.ru_maxrss * 1024};
}

void faults_open(struct faults *faults, uint32_t slot)
{
    if (process_takes_samples() &&
        sample_tree_open(&faults->sums, &process.arena, STREAM_FAULTS, slot))
        faults->unplaced = (struct event_sum *)(faults->sums.dropped - SAMPLE_NODE_DROPPED);
}

void faults_start(struct faults *faults)
{
    faults->placed = read_faults();
    faults->seen = faults->placed.faults;
}

static void add(struct faults *faults, uint32_t node, enum fault_kind kind, uint64_t count,
                uint64_t ns)
{
    struct event_sum *sum = sample_tree_sum(&faults->sums, node, kind);
    sum->count += count;
    sum->ns += ns;
}

static void place(struct faults *faults, struct fault_reading now, uint32_t node, uint64_t count,
                  uint64_t ns)
{
    uint64_t grown_bytes = saturating_difference(now.peak_bytes, faults->placed.peak_bytes);
    bool repeated = 2 * grown_bytes < count * getauxval(AT_PAGESZ);
    add(faults, node, repeated ? FAULT_REPEATED : FAULT_FIRST, count, ns);
    faults->unplaced->count = saturating_difference(faults->unplaced->count, count);
    faults->placed = (struct fault_reading){faults->placed.faults + count, now.peak_bytes};
    faults->since_release = true;
}

static bool fills_memory(long call)
{
    return call == SYS_read || call == SYS_pread64 || call == SYS_readv || call == SYS_preadv ||
           call == SYS_recvfrom || call == SYS_recvmsg || call == SYS_process_vm_readv;
}

static bool maps_memory(long call)
{
    return call == SYS_munmap || call == SYS_brk || call == SYS_madvise || call == SYS_mmap ||
           call == SYS_mprotect || call == SYS_mremap;
}

static uint64_t count_new(struct faults *faults, struct fault_reading now)
{
    uint64_t count = saturating_difference(now.faults, faults->seen);
    faults->seen += count;
    if (process_is_paused())
        faults->placed = (struct fault_reading){faults->placed.faults + count, now.peak_bytes};
    else
        faults->unplaced->count += count;
    return count;
}

void faults_sample(struct faults *faults, const ucontext_t *context, uint32_t node,
                   uint64_t system_ns)
{
    if (!faults->unplaced)
        return;
    struct fault_reading now = read_faults();
    uint64_t recent = count_new(faults, now);
    if (!system_ns || process_is_paused())
        return;
    struct finished_call call = arch_finished_call(context);
    if (call.number == NO_SYSTEM_CALL && recent) {
        place(faults, now, node, faults->seen - faults->placed.faults, system_ns);
    } else if (fills_memory(call.number) && recent) {
        /* How much of the call's time went to its faults is not known. */
        uint64_t least_ns = recent * LEAST_FAULT_NS;
        place(faults, now, node, recent, least_ns < system_ns ? least_ns : system_ns);
    } else if (maps_memory(call.number)) {
        bool huge = call.number == SYS_munmap && call.second_argument > THREAD_ARENA_BYTES;
        add(faults, node, huge ? FAULT_HUGE_RELEASE : FAULT_RELEASE, faults->since_release,
            system_ns);
        faults->since_release = false;
    }
}

void faults_settle(struct faults *faults)
{
    if (faults->unplaced)
        count_new(faults, read_faults());
}

#include "attach/target.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "attach/perf_ring.h"
#include "attach/tracer.h"
#include "base/alloc.h"
#include "link/proc.h"

enum { STATUS_BYTES = 16384 };

uint64_t target_field(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* 0 if the thread's memory may be read. Nothing lies at address 0, but the right is checked first.
 */
static int memory_error(int tid)
{
    char byte;
    struct iovec to = {&byte, 1}, from = {NULL, 1};
    return process_vm_readv(tid, &to, 1, &from, 1, 0) < 0 && errno != EFAULT ? errno : 0;
}

static int ascending(const void *first, const void *second)
{
    return COMPARE(*(const int *)first, *(const int *)second);
}

thread_ids target_threads(struct target *target)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", target->pid);
    bool main_lives = memory_error(target->pid) != ESRCH;
    thread_ids threads = {0};
    DIR *entries = opendir(path);
    for (struct dirent *entry; entries && (entry = readdir(entries));) {
        int tid = (int)strtol(entry->d_name, NULL, 10);
        if (tid > 0 && (main_lives || tid != target->pid))
            ARRAY_PUSH(&threads, tid);
    }
    if (entries)
        closedir(entries);
    target->reader_tid = main_lives || !threads.count ? target->pid : threads.items[0];
    ARRAY_SORT(&threads, ascending);
    return threads;
}

static bool read_thread_file(const struct target *target, int tid, const char *file, char *text,
                             size_t capacity)
{
    char name[48];
    snprintf(name, sizeof name, "task/%d/%s", tid, file);
    return proc_read(target->pid, name, text, capacity) > 0;
}

bool target_thread_cpu(const struct target *target, int tid, uint64_t *cpu_ns)
{
    char text[96];
    bool found = read_thread_file(target, tid, "schedstat", text, sizeof text);
    *cpu_ns = strtoull(text, NULL, 10);
    return found;
}

struct thread_position target_thread_position(const struct target *target, int tid)
{
    char text[256], *next;
    struct thread_position position = {.state = THREAD_UNREADABLE, .call = -1};
    if (!read_thread_file(target, tid, "syscall", text, sizeof text))
        return position;
    if (strcmp(text, "running\n") == 0) {
        position.state = THREAD_RUNNING;
        return position;
    }
    /* The call's arguments come before the two. */
    for (position.call = strtol(text, &next, 10); *next == ' ';) {
        position.sp = position.pc;
        position.pc = strtoull(next + 1, &next, 16);
    }
    position.state = position.pc ? THREAD_BLOCKED : THREAD_UNREADABLE;
    return position;
}

static long kernel_setting(const char *name)
{
    char path[64], text[32];
    snprintf(path, sizeof path, "../sys/kernel/%s", name);
    proc_read(getpid(), path, text, sizeof text);
    return strtol(text, NULL, 10);
}

static char *explain_unreadable(const struct target *target, const char *status)
{
    uid_t owner = (uid_t)target_field(status, "\nUid:");
    if (owner != getuid() && geteuid() != 0)
        return alloc_format("process %d belongs to another user (ID %u); run this as that user, or "
                            "as root",
                            target->pid, owner);
    char path[32];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/mem", target->reader_tid);
    if (owner != 0 && stat(path, &file) == 0 && file.st_uid != owner)
        return alloc_format("process %d is not dumpable (it is setuid, or called prctl with "
                            "PR_SET_DUMPABLE), so only root may read it",
                            target->pid);
    long scope = kernel_setting("yama/ptrace_scope");
    if (scope > 0)
        return alloc_format(
            "kernel.yama.ptrace_scope is %ld, which forbids reading process %d; it "
            "takes sysctl kernel.yama.ptrace_scope=0, or a start under hookline run",
            scope, target->pid);
    return alloc_format(
        "a seccomp filter or security module forbids reading process %d, though "
        "kernel.yama.ptrace_scope does not; allow ptrace and process_vm_readv (in a "
        "container: --cap-add SYS_PTRACE)",
        target->pid);
}

static char *choose_method(struct target *target, const char *status)
{
    int tid = target->reader_tid;
    target->method = perf_ring_is_allowed(tid, true)    ? METHOD_PERF
                     : perf_ring_is_allowed(tid, false) ? METHOD_PERF_WITHOUT_KERNEL
                                                        : METHOD_PTRACE;
    bool is_traced = target_field(status, "\nTracerPid:");
    if (target->method != METHOD_PTRACE || (!is_traced && tracer_is_allowed(tid)))
        return NULL;
    return alloc_format(
        "cannot sample process %d: perf events are refused, and %s; perf takes "
        "kernel.perf_event_paranoid of 2 or less (it is %ld), and no seccomp filter "
        "against it",
        target->pid,
        is_traced                      ? "a debugger or tracer holds the process"
        : thread_copy_can_resume_calls ? "so is ptrace"
                                       : "ptrace could disturb it on this processor",
        kernel_setting("perf_event_paranoid"));
}

static char *check_readable(const struct target *target, const char *status)
{
    if (memory_error(target->reader_tid))
        return explain_unreadable(target, status);
    char start[EI_NIDENT + 1];
    if (proc_read(target->reader_tid, "exe", start, sizeof start) == EI_NIDENT &&
        start[EI_CLASS] != ELFCLASS64)
        return alloc_format("process %d runs a 32-bit program; only 64-bit ones can be sampled",
                            target->pid);
    uint64_t cpu_ns;
    if (!target_thread_cpu(target, target->reader_tid, &cpu_ns))
        return alloc_format("cannot read /proc/%d/schedstat; the process has just ended, or the "
                            "kernel lacks CONFIG_SCHED_INFO",
                            target->pid);
    return NULL;
}

char *target_open(struct target *target, int pid)
{
    char status[STATUS_BYTES];
    struct proc_status life;
    proc_read(pid, "status", status, sizeof status);
    *target = (struct target){.pid = (int)target_field(status, "\nTgid:")};
    if (!proc_status(target->pid, &life))
        return alloc_format("there is no process %d on this node; it has ended, runs on another "
                            "node, or is hidden from this user",
                            pid);
    if (life.ended)
        return alloc_format(
            "process %d has ended; it is a zombie until its parent, %d, waits for it", pid,
            life.parent_pid);
    if (target->pid == getpid())
        return alloc_format("process %d is this command itself; name another", pid);
    free(target_threads(target).items);
    proc_read(target->reader_tid, "status", status, sizeof status);
    if (!strstr(status, "\nVmSize:"))
        return alloc_format(
            "process %d has no program to sample: it is a kernel thread, or is just "
            "ending",
            pid);
    char *problem = check_readable(target, status);
    return problem ? problem : choose_method(target, status);
}

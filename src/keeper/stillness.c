#include "keeper/stillness.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "arena/stream.h"
#include "link/proc.h"

enum { CALL_WORDS = 6 };

/* The numbers in one of a thread's files. Those that are missing are 0. */
static bool read_words(int pid, int tid, const char *file, uint64_t *words, size_t count)
{
    char name[48], text[256], *next = text;
    snprintf(name, sizeof name, "task/%d/%s", tid, file);
    bool read = proc_read(pid, name, text, sizeof text) > 0 && *text >= '0' && *text <= '9';
    for (size_t i = 0; i < count; i++)
        words[i] = read ? strtoull(next, &next, 0) : 0;
    return read;
}

/* `call` is the number of a system call, and then its arguments. */
static enum sleep_kind judge_sleep(const uint64_t *call)
{
    switch (call[0]) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
        return SLEEP_TIMED;
    case SYS_wait4:
    case SYS_waitid:
        return SLEEP_FOR_CHILD;
    case SYS_futex:
        return call[4] ? SLEEP_TIMED : SLEEP_FOR_THREAD;
    case SYS_ppoll:
    case SYS_rt_sigtimedwait:
        return call[3] ? SLEEP_TIMED : SLEEP_FOR_OUTSIDE;
#ifdef SYS_poll
    case SYS_poll:
        return (int)call[3] >= 0 ? SLEEP_TIMED : SLEEP_FOR_OUTSIDE;
    case SYS_select:
#endif
    case SYS_pselect6:
        return call[5] ? SLEEP_TIMED : SLEEP_FOR_OUTSIDE;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (int)call[4] >= 0 ? SLEEP_TIMED : SLEEP_FOR_OUTSIDE;
    default:
        return SLEEP_FOR_OUTSIDE;
    }
}

/* A mutex may have changed hands since the wait began, so only the mutex itself can tell. */
static int32_t read_holder(int pid, uint64_t address)
{
    pthread_mutex_t mutex;
    struct iovec ours = {&mutex, sizeof mutex}, theirs = {(void *)address, sizeof mutex};
    if (process_vm_readv(pid, &ours, 1, &theirs, 1, 0) != sizeof mutex || mutex.__data.__owner <= 0)
        return 0;
    return kill(mutex.__data.__owner, 0) != 0 && errno == ESRCH ? HOLDER_ENDED
                                                                : mutex.__data.__owner;
}

static bool reads_timer(int pid, const uint64_t *call)
{
    char path[64], target[32] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, (int)call[1]);
    return call[0] == SYS_read && readlink(path, target, sizeof target - 1) > 0 &&
           strcmp(target, "anon_inode:[timerfd]") == 0;
}

static bool has_child(int pid, int tid)
{
    uint64_t child;
    return read_words(pid, tid, "children", &child, 1);
}

static bool is_thread_of(int pid, int tid)
{
    uint64_t unused;
    return read_words(pid, tid, "stat", &unused, 1);
}

/* A thread that has a child may be waiting for that, through a pipe or a shared lock. */
static struct stillness examine(int pid, const struct thread_item *item, uint64_t since_ticks)
{
    struct stillness found = {.since_ticks = since_ticks};
    uint64_t call[CALL_WORDS];
    if (read_words(pid, item->tid, "syscall", call, CALL_WORDS))
        found.sleep = judge_sleep(call);
    if (found.sleep == SLEEP_FOR_THREAD &&
        (item->sync.waiting == SYNC_MUTEX || item->sync.waiting == SYNC_C11_MUTEX))
        found.holder_tid = read_holder(item->tid, call[1]);
    bool is_outside = found.sleep == SLEEP_FOR_OUTSIDE ||
                      (found.holder_tid > 0 && !is_thread_of(pid, found.holder_tid));
    if (is_outside && has_child(pid, item->tid))
        found.sleep = SLEEP_FOR_CHILD;
    else if (is_outside && reads_timer(pid, call))
        found.sleep = SLEEP_TIMED;
    return found;
}

/* How often the thread has been given a core; 0 if it is evidently running. */
static uint64_t count_turns(struct still_thread *thread, int pid, const struct thread_item *item)
{
    uint64_t statistics[3] = {0}, samples = item->samples;
    if (item->tid && samples == thread->samples)
        read_words(pid, item->tid, "schedstat", statistics, 3);
    thread->samples = samples;
    return statistics[0] + statistics[2];
}

/* Between two polls, a thread may have others work for it. */
static bool is_busy_outside(int pid, const struct thread_item *item)
{
    uint64_t call[CALL_WORDS];
    return item->tid && item->wait.polling_ticks && !item->mpi.site &&
           read_words(pid, item->tid, "syscall", call, CALL_WORDS) && !item->mpi.site &&
           judge_sleep(call) != SLEEP_TIMED;
}

static bool open_word(struct still_thread *thread, const struct arena *arena, uint32_t slot)
{
    if (!thread->told) {
        struct stream stream = stream_open(arena, STREAM_STILLNESS, slot, sizeof *thread->told);
        thread->told = stream_append(&stream, &(struct stillness){0}, 1, NEED_ESSENTIAL);
    }
    return thread->told;
}

void stillness_look(struct still_thread *thread, const struct arena *arena,
                    const struct thread_item *item, uint32_t slot, uint64_t now_ticks)
{
    int pid = arena->header->info.pid;
    uint64_t turns = count_turns(thread, pid, item);
    if (is_busy_outside(pid, item) && open_word(thread, arena, slot))
        thread->busy_ticks = now_ticks;
    if (!turns || turns != thread->turns) {
        thread->turns = turns;
        thread->looked_ticks = now_ticks;
        if (thread->told)
            *thread->told = (struct stillness){0};
    } else if (open_word(thread, arena, slot) &&
               (!thread->told->sleep || thread->told->sleep == SLEEP_FOR_CHILD ||
                item->sync.waiting >= SYNC_MUTEX)) {
        *thread->told = examine(pid, item, thread->looked_ticks);
    }
    if (thread->told)
        thread->told->busy_ticks = thread->busy_ticks;
}

#include "runtime/core/thread.h"

#include <pthread.h>
#include <sys/resource.h>

#include "runtime/calls/calls.h"
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/heap/heap.h"
#include "runtime/hooks/function_hooks.h"
#include "runtime/signals/signals.h"

extern void *__libc_stack_end;

_Thread_local struct thread *thread_current;

/* It outlasts a fork. */
static _Thread_local struct stack_extent stack;

static struct thread *_Atomic slots[SLOT_LIMIT];
/* Copies, so that other threads need not read the cache lines that a thread keeps writing. */
static struct thread_item *_Atomic items[SLOT_LIMIT];
static atomic_int ids[SLOT_LIMIT];
static atomic_uint slot_count;
static pthread_key_t ending_key;

static void thread_leave(void *unused)
{
    (void)unused;
    struct thread *thread = thread_current;
    if (!thread)
        return;
    thread_current = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    function_hooks_leave_thread();
    calls_leave_thread();
    heap_leave_thread();
    sampler_stop(&thread->sampler, thread->item);
    footprint_settle(thread);
    regions_leave_thread(&thread->regions);
    teams_leave_thread(thread);
    thread->lock_request = (struct lock_request){0};
    signal_stack_remove();
    thread->item->tid = 0;
    uint64_t now = process_ticks();
    thread->item->finished_ticks += now - thread->item->started_ticks;
    thread->item->pauses.finished_ticks += pause_since(
        process_pause_clock(), thread->item->pauses.at_start, thread->item->started_ticks, now);
    thread_release(thread);
}

/* The program may change the main thread's limit at any time. */
struct stack_extent thread_stack_extent(void)
{
    const uint64_t most_bytes = 1ULL << 36;
    struct rlimit limit = {0};
    if (stack.top == (uint64_t)__libc_stack_end &&
        RAW_CALL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit) == 0)
        return (struct stack_extent){stack.top,
                                     limit.rlim_cur < most_bytes ? limit.rlim_cur : most_bytes};
    return stack;
}

struct stack_extent thread_stack_readable(void)
{
    const uint64_t margin_bytes = 16384;
    return (struct stack_extent){stack.top, saturating_difference(stack.bytes, margin_bytes)};
}

bool threads_prepare(void)
{
    if (RAW_CALL(SYS_gettid) == process.pid) {
        stack.top = (uint64_t)__libc_stack_end;
        stack = thread_stack_extent();
    }
    return pthread_key_create(&ending_key, thread_leave) == 0 &&
           (!process.purpose.signals || sampler_prepare());
}

static struct thread *create_slot(uint32_t slot)
{
    struct stream stream =
        stream_open(&process.arena, STREAM_THREAD, slot, sizeof(struct thread_item));
    struct thread_item *item = stream_append(&stream, &(struct thread_item){0}, 1, NEED_ESSENTIAL);
    struct thread *thread = item ? pages_alloc(sizeof *thread) : NULL;
    if (!thread)
        return NULL;
    thread->taken = true;
    thread->slot = slot;
    thread->item = item;
    if (!sampler_open(&thread->sampler, slot)) {
        pages_free(thread, sizeof *thread);
        return NULL;
    }
    thread->signal_stack = signal_stack_create();
    items[slot] = item;
    slots[slot] = thread;
    if (slot > 0)
        hookline_internal_threaded = true;
    return thread;
}

struct thread *thread_reserve(void)
{
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        struct thread *thread = slots[slot];
        if (thread && !thread->taken && !atomic_exchange(&thread->taken, true))
            return thread;
    }
    unsigned slot = slot_count;
    while (slot < SLOT_LIMIT && !atomic_compare_exchange_weak(&slot_count, &slot, slot + 1))
        continue;
    struct thread *thread = slot < SLOT_LIMIT ? create_slot(slot) : NULL;
    if (!thread)
        arena_set_flag(&process.arena, PROCESS_THREADS_DROPPED);
    return thread;
}

void thread_release(struct thread *thread)
{
    thread->taken = false;
}

static void record_thread(struct thread *thread, uint64_t started_ticks, uint64_t paused_ticks)
{
    thread->item->started_ticks = started_ticks;
    thread->item->pauses.at_start = paused_ticks;
    thread->item->thread_count++;
    ids[thread->slot] = thread->item->tid = (int32_t)RAW_CALL(SYS_gettid);
    pthread_setspecific(ending_key, thread);
    if (process.purpose.signals)
        signal_stack_install(thread->signal_stack);
    footprint_start(thread);
    sampler_start(&thread->sampler, thread->item, stack.top - thread_stack_readable().bytes,
                  stack.top);
    atomic_signal_fence(memory_order_seq_cst);
    thread_current = thread;
    if (process.purpose.signals)
        sample_signal_unblock();
}

static void record_from_now(struct thread *thread)
{
    uint64_t now = process_ticks();
    record_thread(thread, now, process_paused_ticks(now));
}

void thread_enter(struct thread *thread)
{
    /* glibc keeps the thread's descriptor at the top of its stack, within the size asked for. */
    stack = (struct stack_extent){(uint64_t)pthread_self(), thread->start.stack_bytes};
    sample_signal_inherit(thread->start.blocks_sample_signal);
    record_from_now(thread);
}

void thread_adopt_first(void)
{
    struct thread *thread = thread_reserve();
    if (thread)
        record_thread(thread, process.arena.header->info.started.ticks, 0);
    heap_open();
}

struct thread *thread_adopt(void)
{
    static _Thread_local bool refused;
    struct thread *thread = refused ? NULL : thread_reserve();
    pthread_attr_t attributes;
    if (thread && !stack.top && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *bottom;
        pthread_attr_getstack(&attributes, &bottom, &stack.bytes);
        stack.top = (uint64_t)bottom + stack.bytes;
        pthread_attr_destroy(&attributes);
    }
    if (thread)
        record_from_now(thread);
    refused = !thread;
    return thread;
}

bool threads_were_several(void)
{
    return slot_count > 1;
}

struct thread *thread_in_slot(uint32_t slot)
{
    struct thread *thread = slots[slot];
    return thread && thread->item->tid ? thread : NULL;
}

struct thread_item *thread_item_in_slot(uint32_t slot)
{
    return slot < SLOT_LIMIT ? items[slot] : NULL;
}

uint16_t thread_slot_with_id(int tid)
{
    for (uint32_t slot = 0; tid && slot < slot_count; slot++)
        if (ids[slot] == tid)
            return (uint16_t)slot;
    return NOBODY;
}

void threads_settle(void)
{
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        struct thread *thread = thread_in_slot(slot);
        if (!thread)
            continue;
        sampler_settle(&thread->sampler, thread->item);
        footprint_settle(thread);
    }
}

void threads_forget(void)
{
    thread_current = NULL;
    regions_forget();
    function_hooks_forget();
    heap_forget();
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        slots[slot] = NULL;
        items[slot] = NULL;
    }
    slot_count = 0;
}

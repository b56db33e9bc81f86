#include "runtime/locks/lock_waits.h"

#include "format/hash.h"
#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

enum { HOLDING_COUNT = 1024, DISPLACED_COUNT = 5 };

EXPORT bool hookline_internal_threaded;

/* Who took a lock last. Locks share entries, and any thread writes them, so they are only hints. */
static struct holding {
    _Alignas(CHUNK_ALIGNMENT) const void *volatile lock;
    volatile uint64_t since_ticks; /* if it had to wait */
    volatile uint16_t slot;
    /* By slot, when it lost the entry. That saves reading the clock for a lock that it had last. */
    volatile uint64_t displaced_ticks[DISPLACED_COUNT];
} holdings[HOLDING_COUNT];

static struct holding *holding_of(const void *lock)
{
    return &holdings[hash_word(0, (uintptr_t)lock) % HOLDING_COUNT];
}

static uint16_t holder_of(const void *lock)
{
    const struct holding *holding = holding_of(lock);
    return holding->lock == lock ? holding->slot : NOBODY;
}

static void hold(const struct thread *thread, const void *lock, uint64_t ticks)
{
    struct holding *holding = holding_of(lock);
    if (ticks)
        holding->displaced_ticks[holding->slot % DISPLACED_COUNT] = ticks;
    holding->lock = lock;
    holding->since_ticks = ticks;
    holding->slot = (uint16_t)thread->slot;
}

/* In a queue the lock changes hands. The last holder is to blame if it had it for most of the wait.
 */
static void end_wait(struct thread *thread, const void *lock, uint64_t ticks)
{
    const struct lock_request *request = &thread->lock_request;
    uint16_t last = holder_of(lock), first = request->holder_slot;
    bool held_long = holding_of(lock)->since_ticks - request->ticks < (ticks - request->ticks) / 2;
    bool first_known = first != NOBODY && first != thread->slot;
    wait_end_for_lock(thread, ticks, last != NOBODY && (held_long || !first_known) ? last : first,
                      lock, first);
}

static void begin_wait(struct thread *thread, struct known_site site, uint16_t holder_slot)
{
    thread->lock_request.holder_slot = thread->item->sync.awaited_slot = holder_slot;
    thread->lock_request.ticks = process_ticks();
    wait_begin(thread, site, thread->lock_request.ticks);
}

static struct known_site requested_site(struct thread *thread)
{
    return site_at(thread, thread->lock_request.kind, teams_frame(&thread->teams),
                   thread->lock_request.code);
}

__attribute__((noinline)) static void ask_slowly(struct thread *thread, uint16_t holder,
                                                 enum lock_outlook outlook)
{
    thread->lock_request.holder_slot = holder;
    if (outlook == LOCK_BUSY || (holder != NOBODY && holder != thread->slot)) {
        begin_wait(thread, requested_site(thread), holder);
        thread->item->sync.doubtful = outlook == LOCK_MAYBE_TESTED;
        return;
    }
    wait_forget(thread);
    thread->lock_request.ticks = process_ticks();
}

EXPORT void hookline_internal_lock_ask(enum sync_kind kind, const void *lock, const void *code,
                                       enum lock_outlook outlook)
{
    struct thread *thread = thread_current;
    if (!thread)
        return;
    uint16_t holder = holder_of(lock);
    thread->lock_request = (struct lock_request){.code = code, .kind = kind, .holder_slot = NOBODY};
    if (holder != thread->slot || outlook == LOCK_BUSY || thread->waits.open.site)
        ask_slowly(thread, holder, outlook);
    else
        holding_of(lock)->displaced_ticks[thread->slot % DISPLACED_COUNT] = 0;
}

__attribute__((noinline)) static void take_over(struct thread *thread, const void *lock)
{
    const struct lock_request *request = &thread->lock_request;
    uint16_t holder = holder_of(lock);
    uint64_t asked_ticks = request->ticks
                               ? request->ticks
                               : holding_of(lock)->displaced_ticks[thread->slot % DISPLACED_COUNT];
    /* Another thread came between the question and the answer. */
    if (request->kind && asked_ticks && !thread->waits.open.site && holder != NOBODY &&
        holder != thread->slot)
        wait_begin(thread, requested_site(thread), asked_ticks);
    uint64_t ticks = request->kind && thread->waits.open.site ? process_ticks() : 0;
    if (ticks)
        end_wait(thread, lock, ticks);
    hold(thread, lock, ticks);
}

EXPORT void hookline_internal_lock_got(const void *lock)
{
    struct thread *thread = thread_current;
    if (!thread)
        return;
    if (thread->waits.open.site || holder_of(lock) != thread->slot)
        take_over(thread, lock);
    thread->lock_request.kind = SYNC_NONE;
    thread->item->own_work.openmp_locks++;
}

EXPORT void hookline_internal_lock_taken(const void *lock)
{
    struct thread *thread = thread_current;
    if (!thread)
        return;
    if (thread->item->sync.doubtful)
        wait_forget(thread);
    if (holder_of(lock) != thread->slot)
        hold(thread, lock, 0);
    thread->item->own_work.openmp_locks++;
}

/* What MPI or the OpenMP runtime lock for themselves is part of the wait that they are in. */
EXPORT bool hookline_internal_libc_wait(enum sync_kind kind, int holder_tid, struct call_site call)
{
    struct thread *thread = thread_current;
    if (!thread || thread->lock_request.in_libc || thread->item->mpi.site ||
        thread->item->sync.released_ticks ||
        (thread->waits.open.site && !thread->item->sync.doubtful))
        return false;
    thread->lock_request.in_libc = true;
    atomic_signal_fence(memory_order_seq_cst);
    begin_wait(thread, site_beneath(thread, kind, teams_frame(&thread->teams), &call),
               thread_slot_with_id(holder_tid));
    return true;
}

EXPORT void hookline_internal_libc_resume(const void *lock, bool taken)
{
    struct thread *thread = thread_current;
    if (!thread || !thread->lock_request.in_libc)
        return;
    uint64_t ticks = process_ticks();
    /* Only those who waited leave a hint, so an older one says nothing of this wait. */
    if (holding_of(lock)->since_ticks >= thread->lock_request.ticks)
        end_wait(thread, lock, ticks);
    else
        wait_end_for_lock(thread, ticks, thread->lock_request.holder_slot, lock,
                          thread->lock_request.holder_slot);
    if (taken)
        hold(thread, lock, ticks);
    atomic_signal_fence(memory_order_seq_cst);
    thread->lock_request.in_libc = false;
}

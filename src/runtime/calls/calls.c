#include "runtime/calls/calls.h"

#include "arch/clock.h"
#include "runtime/calls/arc_table.h"
#include "runtime/calls/early_calls.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/signals/signal_set.h"

EXPORT struct call_counting hookline_internal_counting;
EXPORT _Thread_local struct arc_shortcut hookline_internal_shortcut;
static struct call_counting *const counting = &hookline_internal_counting;

/* For the threads that have no slot, or no room for a table. */
static struct arc_table shared;
static atomic_bool shared_locked; /* only with signals blocked, so its holder always goes on */

/* A forked child's first call starts its recording. */
static __attribute__((noinline)) bool count_unrecorded(uint64_t caller, uint64_t callee)
{
    enum recording_state state = process.state;
    if (state != RECORDING_OFF && state != RECORDING_FORKED)
        early_calls_add(caller, callee);
    return state != RECORDING_FORKED;
}

bool calls_count_known(uint64_t caller, uint64_t callee)
{
    const struct process_info *info = counting->recorded;
    if (!info)
        return count_unrecorded(caller, callee);
    if (pause_is_on(info))
        return true;
    const struct thread *thread = thread_current;
    const struct arc_table *table = thread && !thread->arcs_refused ? thread->arcs : &shared;
    if (!table || (table != &shared && table->index != hookline_internal_shortcut.index))
        return false;
    bool outdated = false;
    struct call_arc_item *item =
        arc_table_find(table, caller, callee, counting->closings, &outdated);
    if (!item && table->full && !outdated)
        item = table->lost;
    if (!item)
        return false;
    if (table == &shared)
        __atomic_fetch_add(&item->count, 1, __ATOMIC_RELAXED);
    else
        arch_increment(&item->count);
    return true;
}

static struct arc_table *table_of(struct thread *thread)
{
    if (thread->arcs_refused)
        return &shared;
    if (thread->arcs)
        return thread->arcs;
    struct arc_table *table = pages_alloc(sizeof *table);
    if (table && arc_table_open(table, thread->slot))
        return thread->arcs = table;
    pages_free(table, sizeof *table);
    thread->arcs_refused = true;
    return &shared;
}

static void add_to_table(struct arc_table *table, uint64_t caller, uint64_t callee, uint64_t count)
{
    struct call_arc_item *item =
        callee ? arc_table_add(table, caller, callee, counting->closings) : table->lost;
    __atomic_fetch_add(&item->count, count, __ATOMIC_RELAXED);
}

static void add_to_shared(uint64_t caller, uint64_t callee, uint64_t count)
{
    while (atomic_exchange(&shared_locked, true))
        clock_sleep(NS_PER_US);
    if (shared.lost || arc_table_open(&shared, OWNER_PROCESS))
        add_to_table(&shared, caller, callee, count);
    shared_locked = false;
}

static void take_shortcut(const struct arc_table *table)
{
    if (table->index)
        hookline_internal_shortcut = (struct arc_shortcut){table->index->mask, table->index};
}

static void add_calls(uint64_t caller, uint64_t callee, uint64_t count)
{
    if (!counting->recorded || !process_is_recorded() || process_is_paused())
        return;
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    struct arc_table *table = thread_current ? table_of(thread_current) : &shared;
    if (table == &shared) {
        add_to_shared(caller, callee, count);
    } else {
        add_to_table(table, caller, callee, count);
        take_shortcut(table);
    }
    signal_mask_change(SIG_SETMASK, mask);
}

void calls_count_new(uint64_t caller, uint64_t callee)
{
    if (process.state == RECORDING_FORKED)
        process_ensure_started();
    add_calls(caller, callee, 1);
}

void calls_start(void)
{
    counting->recorded = &process.arena.header->info;
    early_calls_hand_over(add_calls);
}

void calls_leave_thread(void)
{
    hookline_internal_shortcut.index = NULL;
}

void calls_forget(void)
{
    counting->recorded = NULL;
    calls_leave_thread();
    shared = (struct arc_table){0};
    shared_locked = false;
}

/* MEMPROF: what each routine and its children have allocated since it was entered. */
#include <string.h>
#include <sys/resource.h>

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/drhook/hooks.h"
#include "runtime/heap/heap.h"

enum { FIRST_ACCOUNT_COUNT = 64 };

struct account {
    struct region_memory *item; /* NULL until the node is first seen */
    uint32_t parent;
    int64_t self_bytes, children_bytes;
};

/* Of one slot. Only its thread uses it. */
struct accounts {
    struct account *by_node;
    size_t count;
    struct stream items;
    uint64_t faults, major_faults, heap_bytes; /* at the last hook */
};

static struct accounts *by_slot[SLOT_LIMIT];
static _Atomic int64_t counted_bytes;

static struct accounts *own_accounts(void)
{
    const struct thread *thread = hooks.profile ? thread_current : NULL;
    if (!thread || thread->regions.top == thread->regions.stack)
        return NULL;
    struct accounts **accounts = &by_slot[thread->slot];
    if (!*accounts && (*accounts = pages_alloc(sizeof **accounts)))
        (*accounts)->items = stream_open(&process.arena, STREAM_REGION_MEMORY, thread->slot,
                                         sizeof(struct region_memory));
    return *accounts;
}

static bool make_room(struct accounts *accounts, uint32_t node)
{
    struct account *old = accounts->by_node;
    size_t old_count = accounts->count, count = 2 * (size_t)node + FIRST_ACCOUNT_COUNT;
    if (node < old_count)
        return true;
    struct account *larger = arena_private_alloc(&process.arena, count * sizeof *old, NEED_NAMES);
    if (!larger)
        return false;
    if (old)
        memcpy(larger, old, old_count * sizeof *old);
    accounts->by_node = larger;
    accounts->count = count;
    arena_private_free(&process.arena, old, old_count * sizeof *old);
    return true;
}

/* That of an open region, or NULL. It lasts until the next call. */
static struct account *account_of(struct accounts *accounts, struct region_step *const *open)
{
    uint32_t node = (*open)->node;
    if (!accounts || !make_room(accounts, node))
        return NULL;
    struct account *account = &accounts->by_node[node];
    if (!account->item) {
        account->item =
            stream_append(&accounts->items, &(struct region_memory){.node = node}, 1, NEED_NAMES);
        account->parent = region_node_of(&thread_current->regions, *open)->parent;
    }
    return account->item ? account : NULL;
}

static void raise_to(uint64_t *peak, uint64_t value)
{
    *peak = value > *peak ? value : *peak;
}

/* What one side frees beyond its own blocks was the other's, or is older than the call. */
static void change(struct account *account, int64_t *side, int64_t *other, int64_t bytes)
{
    *side += bytes;
    if (*side < 0) {
        *other = *other + *side > 0 ? *other + *side : 0;
        *side = 0;
    }
    raise_to(&account->item->peak_bytes, (uint64_t)account->self_bytes);
    raise_to(&account->item->children_peak_bytes, (uint64_t)account->children_bytes);
}

/* Returns the innermost routine's item, or NULL. */
static struct region_memory *count(int64_t bytes)
{
    struct accounts *accounts = own_accounts();
    int64_t all_bytes = atomic_fetch_add(&counted_bytes, bytes) + bytes;
    if (all_bytes < 0) /* a block from before the first hook */
        counted_bytes -= all_bytes;
    else if (hooks.profile)
        raise_to(&hooks.profile->peak_counted_bytes, (uint64_t)all_bytes);
    struct account *own = accounts ? account_of(accounts, thread_current->regions.top) : NULL;
    if (!own)
        return NULL;
    change(own, &own->self_bytes, &own->children_bytes, bytes);
    for (struct account *account = own; accounts->by_node + account->parent < account;) {
        account = &accounts->by_node[account->parent];
        if (account->item)
            change(account, &account->children_bytes, &account->self_bytes, bytes);
    }
    return own->item;
}

static void on_heap_change(int64_t bytes)
{
    count(bytes);
}

bool hook_memory_profile_start(void)
{
    hooks.profile->heap_is_watched = heap_watch_all(on_heap_change);
    return hooks.profile->heap_is_watched;
}

void hook_memory_profile_count(int64_t bytes)
{
    if (!hooks.profile || !(hooks.options.keywords & DRHOOK_MEMORY_PROFILE) ||
        hooks.profile->heap_is_watched)
        return;
    struct region_memory *item = count(bytes);
    if (!item)
        return;
    item->told_bytes += bytes;
    item->told_allocations += bytes > 0;
    item->told_frees += bytes < 0;
}

/* Reading /proc is slow, and the heap seldom grows without a page fault. Returns the major faults
 * since the last hook. */
static uint64_t look_at_process(struct accounts *accounts)
{
    struct rusage usage = {0};
    RAW_CALL(SYS_getrusage, RUSAGE_THREAD, &usage);
    uint64_t faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    uint64_t major_faults =
        saturating_difference((uint64_t)usage.ru_majflt, accounts->major_faults);
    if (faults != accounts->faults)
        accounts->heap_bytes = hook_memory_read().heap_bytes;
    accounts->faults = faults;
    accounts->major_faults = (uint64_t)usage.ru_majflt;
    return major_faults;
}

void hook_memory_profile_note(bool entering)
{
    struct accounts *accounts = own_accounts();
    if (!accounts)
        return;
    const struct regions *regions = &thread_current->regions;
    uint64_t major_faults = look_at_process(accounts);
    struct account *ran = regions->top - entering > regions->stack
                              ? account_of(accounts, regions->top - entering)
                              : NULL;
    if (ran)
        ran->item->major_faults += major_faults;
    struct account *account = account_of(accounts, regions->top);
    if (!account)
        return;
    if (entering && region_name_at(regions, (*regions->top)->name_offset)->open_calls == 1)
        account->self_bytes = account->children_bytes = 0;
    struct stack_extent stack = thread_stack_readable();
    uint64_t depth = stack.top - (uint64_t)__builtin_frame_address(0);
    raise_to(&account->item->stack_bytes, depth < stack.bytes ? depth : 0);
    raise_to(&account->item->heap_bytes, accounts->heap_bytes);
}

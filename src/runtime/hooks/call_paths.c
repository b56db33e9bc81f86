#include "runtime/hooks/call_paths.h"

#include <errno.h>
#include <string.h>

#include "arch/clock.h"
#include "arena/sync_frames.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/hooks/function_hooks.h"
#include "runtime/signals/signal_set.h"

enum { FIRST_SLOT_COUNT = 256, ENTRIES_AT_ONCE = 256, RECURSION_REACH = 4096, FRAME_ATTEMPTS = 50 };

/* Paths get about a third of the memory limit, which leaves the samples theirs. */
enum { LIMIT_BYTES_A_PATH = 768, LIMIT_BYTES_AN_OPEN_CALL = 2048 };

atomic_uint call_paths_unloads;
static atomic_size_t path_count;

/* What is called meanwhile may be the program's own, and instrumented: its memcpy or malloc. */
static _Thread_local bool adding;

struct addition {
    uint64_t mask;
    int saved_errno;
};

/* Blocking the sample signal also frees the sampler's unwinder. A stack overflow stays visible. */
static struct addition begin_adding(void)
{
    uint64_t mask = signal_mask_change(SIG_BLOCK, ~(signal_bit(SIGSEGV) | signal_bit(SIGBUS)));
    adding = true;
    return (struct addition){mask, errno};
}

static void end_adding(struct addition addition)
{
    errno = addition.saved_errno;
    adding = false;
    signal_mask_change(SIG_SETMASK, addition.mask);
}

/* The old table stays, since an interrupted hook may be looking at it. */
static bool grow_table(struct call_paths *paths)
{
    const struct hook_table *old = paths->table;
    size_t count = old ? 2 * (old->mask + 1) : FIRST_SLOT_COUNT;
    struct hook_table *table =
        arena_private_alloc(&process.arena, sizeof *table + count * sizeof(void *), NEED_NAMES);
    if (!table)
        return false;
    table->mask = count - 1;
    for (size_t i = 0; old && i <= old->mask; i++) {
        if (old->slots[i]) {
            *hook_table_slot(table, old->slots[i]->key) = old->slots[i];
            table->count++;
        }
    }
    paths->table = table;
    return true;
}

static struct hook_entry *keep(struct call_paths *paths, struct hook_entry entry)
{
    if (paths->spare == paths->spare_end) {
        paths->spare =
            arena_private_alloc(&process.arena, ENTRIES_AT_ONCE * sizeof entry, NEED_NAMES);
        paths->spare_end = paths->spare ? paths->spare + ENTRIES_AT_ONCE : NULL;
    }
    if (!paths->spare || (2 * paths->table->count > paths->table->mask && !grow_table(paths)))
        return NULL;
    *paths->spare = entry;
    *hook_table_slot(paths->table, entry.key) = paths->spare;
    paths->table->count++;
    return paths->spare++;
}

static struct call_paths *create(struct thread *thread)
{
    struct call_paths *paths = arena_private_alloc(&process.arena, sizeof *paths, NEED_NAMES);
    if (!paths)
        return NULL;
    paths->thread = thread;
    paths->item = thread->item;
    paths->info = &process.arena.header->info;
    paths->root.site = &paths->no_site; /* so the root predicts nothing */
    paths->root.after_entry = &paths->root;
    paths->expected = &paths->root.after_entry;
    paths->functions = stream_open(&process.arena, STREAM_HOOKED_FUNCTIONS, thread->slot,
                                   sizeof(struct hooked_function));
    paths->paths =
        stream_open(&process.arena, STREAM_HOOKED_PATHS, thread->slot, sizeof(struct hooked_path));
    paths->root.path = stream_append(&paths->paths, &(struct hooked_path){0}, 1, NEED_NAMES);
    size_t depth_limit = process.arena.bytes / LIMIT_BYTES_AN_OPEN_CALL;
    if (!paths->root.path || !grow_table(paths) ||
        !sample_tree_open(&paths->stacks, &process.arena, STREAM_HOOKED_STACKS, thread->slot) ||
        !(paths->bottom = pages_alloc((depth_limit + 1) * sizeof *paths->bottom)))
        return NULL;
    paths->top = paths->bottom;
    paths->last = paths->bottom + depth_limit;
    *paths->top = (struct open_call){
        .frame = {.top = UINT64_MAX, .return_slot = &paths->top->frame.return_word},
        .site = &paths->no_site,
        .home = &paths->root,
        .charged = &paths->root};
    arena_set_flag(&process.arena, PROCESS_HAS_REGIONS);
    return paths;
}

/* The program's destructors of thread-specific data run after ours, so a thread may come twice. */
static struct thread *recorded_thread(void)
{
    static _Thread_local int adoptions;
    if (!process_ensure_started() || !process.purpose.files || !process_is_recorded())
        return NULL;
    return thread_current || adoptions++ >= 2 ? thread_current : thread_adopt();
}

struct call_paths *call_paths_open(void)
{
    static _Thread_local bool refused;
    if (adding || refused)
        return NULL;
    int saved_errno = errno;
    adding = true;
    struct thread *thread = recorded_thread();
    adding = false;
    errno = saved_errno;
    if (!thread)
        return NULL;
    struct addition addition = begin_adding();
    if (!thread->call_paths)
        thread->call_paths = create(thread);
    if (thread->call_paths)
        thread->call_paths->stack = thread_stack_extent();
    refused = !thread->call_paths;
    thread->item->hooks.lost_calls += refused;
    end_adding(addition);
    return thread->call_paths;
}

/* It fails for a moment while another thread adds a module. */
static uint64_t frame_at(const struct call_paths *paths, uint64_t address)
{
    struct unwinder *unwinder = paths->thread->sampler.unwinder;
    uint64_t frame = unwind_frame_at(unwinder, address);
    for (int attempt = 0; frame_module(frame) >= FRAME_MODULE_LIMIT &&
                          unwind_was_contended(unwinder) && attempt < FRAME_ATTEMPTS;
         attempt++) {
        clock_sleep(NS_PER_MS);
        frame = unwind_frame_at(unwinder, address);
    }
    return frame;
}

static const struct hook_entry *function_at(struct call_paths *paths, uint64_t address)
{
    struct hooked_function item = {.frame = frame_at(paths, address)};
    struct hook_entry entry = {.key = {{0, item.frame}}, .function_index = paths->functions.count};
    const struct hook_entry *known = *hook_table_slot(paths->table, entry.key);
    if (known)
        return known;
    entry.function = stream_append(&paths->functions, &item, 1, NEED_NAMES);
    return entry.function ? keep(paths, entry) : NULL;
}

static const struct hook_entry *add_site(struct call_paths *paths, uint64_t hook_return,
                                         uint64_t address)
{
    struct hook_entry site = {.key = site_key(hook_return, address), .unloads = call_paths_unloads};
    const struct hook_entry *function = function_at(paths, address);
    if (!function)
        return NULL;
    struct hook_entry *known = *hook_table_slot(paths->table, site.key);
    if (known && known->function == function->function) {
        known->unloads = site.unloads;
        return known;
    }
    if (known) /* of a library that is gone; no call has this key */
        known->key.words[2] = (uintptr_t)known;
    site.function = function->function;
    site.function_index = function->function_index;
    frame_at(paths, hook_return - 1);
    if (!unwind_find_step(paths->thread->sampler.unwinder, hook_return, &site.step))
        site.step = (struct frame_step){0};
    return keep(paths, site);
}

/* A child that vfork made must not add to our streams. */
static bool may_add(const struct call_paths *paths)
{
    return !adding && !paths->is_full && process_is_recorded();
}

const struct hook_entry *call_paths_site(struct call_paths *paths, uint64_t hook_return,
                                         uint64_t function)
{
    const struct hook_entry *site = NULL;
    if (may_add(paths)) {
        struct addition addition = begin_adding();
        site = add_site(paths, hook_return, function);
        paths->is_full = !site;
        end_adding(addition);
    }
    paths->item->hooks.lost_calls += paths->is_full;
    return site;
}

/* As a sample would find it, so that counts and samples meet in one tree. */
static uint32_t add_stack(struct call_paths *paths, const struct call_site *hook)
{
    struct sampler *sampler = &paths->thread->sampler;
    struct call_stack stack = {.frames = sampler->frames, .capacity = SAMPLE_DEPTH_LIMIT};
    unwind_call(sampler->unwinder, hook, &stack);
    uint32_t region =
        sync_frames_add(&stack, sampler->unwinder, paths->item, thread_item_finder, NULL);
    return sample_tree_place(&paths->stacks, region, &stack);
}

static const struct hook_entry *outer_call_of(const struct call_paths *paths,
                                              const struct open_call *parent,
                                              const struct hook_entry *site)
{
    for (const struct open_call *open = parent;
         open > paths->bottom && parent - open < RECURSION_REACH; open--)
        if (open->site->function == site->function)
            return open->home;
    return NULL;
}

static struct hook_entry *add_path(struct call_paths *paths, const struct open_call *parent,
                                   const struct hook_entry *site, const struct hooked_frame *frame,
                                   const struct call_site *hook, struct hook_key key)
{
    bool shares_frame = frame->top && frame->top == parent->frame.top;
    struct hooked_path item = {.hook_frame = frame_at(paths, hook->return_address - 1),
                               .caller_frame = frame_at(paths, frame->return_address - 1),
                               .parent = parent->home->path_index,
                               .function = site->function_index,
                               .flags = (shares_frame ? PATH_SHARES_FRAME : 0) |
                                        (parent->in_recursion ? PATH_IN_RECURSION : 0) |
                                        (paths->keeps_no_paths ? PATH_DROPPED : 0)};
    if (!(item.flags & (PATH_IN_RECURSION | PATH_DROPPED)))
        item.stack = add_stack(paths, hook);
    struct hook_entry entry = {.key = key,
                               .home = outer_call_of(paths, parent, site),
                               .path_index = paths->paths.count,
                               .site = site,
                               .after_entry = &paths->root,
                               .after_exit = &paths->root};
    entry.path = stream_append(&paths->paths, &item, 1, NEED_NAMES);
    struct hook_entry *kept = entry.path ? keep(paths, entry) : NULL;
    if (kept && !kept->home)
        kept->home = kept;
    if (item.stack == SAMPLE_NODE_DROPPED ||
        ++path_count >= process.arena.bytes / LIMIT_BYTES_A_PATH)
        paths->keeps_no_paths = true;
    return kept;
}

struct hook_entry *call_paths_path(struct call_paths *paths, const struct open_call *parent,
                                   const struct hook_entry *site, const struct hooked_frame *frame,
                                   const struct call_site *hook)
{
    /* Without room for its path, a call is still counted and timed by its caller. */
    struct hook_key key =
        paths->keeps_no_paths
            ? (struct hook_key){{(uintptr_t)parent->site, (uintptr_t)site, frame->return_address}}
            : path_key(paths, parent, site, frame->return_address);
    struct hook_entry *path = *hook_table_slot(paths->table, key);
    if (!path && may_add(paths)) {
        struct addition addition = begin_adding();
        path = *hook_table_slot(paths->table, key);
        path = path ? path : add_path(paths, parent, site, frame, hook, key);
        paths->is_full = !path;
        end_adding(addition);
    }
    paths->item->hooks.lost_calls += !path && paths->is_full;
    return path;
}

void call_paths_forget(void)
{
    path_count = 0;
}

void function_hooks_store_patterns(void)
{
    const char *const *lists = process.settings.patterns;
    struct stream stream = stream_open(&process.arena, STREAM_COMMAND, 0, 1);
    for (int i = 0; i < PATTERN_LIST_COUNT && (lists[PATTERNS_INCLUDE] || lists[PATTERNS_EXCLUDE]);
         i++) {
        const char *list = lists[i] ? lists[i] : "";
        stream_append_text(&stream, list, strlen(list), NEED_NAMES, &(uint32_t){0});
    }
}

INTERPOSED(dlclose)

EXPORT int dlclose(void *library)
{
    int result = next_dlclose()(library);
    call_paths_unloads++;
    return result;
}

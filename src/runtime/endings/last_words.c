#include "runtime/endings/last_words.h"

#include <string.h>

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

#define LOCK_PATIENCE_NS NS_PER_S

enum { UNWIND_ATTEMPTS = 3 };

static atomic_int lock_holder;

/* Under the lock. */
static struct {
    struct unwinder *unwinder;
    struct ending_item *published[STREAM_KIND_COUNT];
    struct stream stacks;
    struct last_stack halted;
} shared;

void last_words_forget(void)
{
    pages_free(shared.unwinder, unwinder_bytes());
    memset(&shared, 0, offsetof(__typeof__(shared), halted));
    lock_holder = 0;
}

/* Fails for a thread that was interrupted while it held the lock. */
static bool lock(void)
{
    int self = (int)RAW_CALL(SYS_gettid);
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + LOCK_PATIENCE_NS;
    for (int holder = 0; !atomic_compare_exchange_strong(&lock_holder, &holder, self); holder = 0) {
        if (holder == self || clock_ns(CLOCK_MONOTONIC) > deadline_ns)
            return false;
        clock_sleep(NS_PER_MS / 10);
    }
    if (!shared.unwinder && (shared.unwinder = pages_alloc(unwinder_bytes())))
        unwinder_init(shared.unwinder, process.modules.space);
    return true;
}

static void unlock(void)
{
    lock_holder = 0;
}

struct folding {
    struct last_stack *stack;
    uint32_t first; /* of this thread's frames */
    bool overfull;
};

/* A frame that is there already is only counted. That folds recursion of any shape. */
static void fold_frames(void *context, const uint64_t *frames, uint32_t count)
{
    struct folding *folding = context;
    struct last_stack *stack = folding->stack;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = stack->depth;
        while (at > folding->first && stack->frames[at - 1].frame != frames[i])
            at--;
        if (at > folding->first)
            stack->frames[at - 1].repeats++;
        else if (stack->depth < LAST_STACK_DEPTH - 1)
            stack->frames[stack->depth++] = (struct last_frame){frames[i], 1};
        else
            folding->overfull = true;
    }
}

static void add_marker(struct last_stack *stack, enum frame_marker marker)
{
    if (stack->depth < LAST_STACK_DEPTH)
        stack->frames[stack->depth++] = (struct last_frame){frame_marker(marker), 1};
}

/* A stack is cut for a moment while another thread's sample adds a module, so it is tried again. */
static uint64_t add_frames(struct last_stack *stack, const ucontext_t *context,
                           const struct call_site *site)
{
    struct folding folding = {stack, stack->depth, false};
    uint64_t root_sp = 0;
    for (int attempt = 0; attempt < UNWIND_ATTEMPTS && !root_sp && shared.unwinder; attempt++) {
        if (attempt && stack->depth > folding.first && stack->frames[stack->depth - 1].repeats > 1)
            break;
        if (attempt)
            clock_sleep(NS_PER_MS);
        stack->depth = folding.first;
        root_sp = unwind_all(shared.unwinder, context, site, fold_frames, &folding);
    }
    if (!root_sp || folding.overfull)
        add_marker(stack, MARKER_CUT_STACK);
    return root_sp;
}

static void name_thread(struct last_stack *stack)
{
    stack->slot = thread_current ? thread_current->slot : NO_SLOT;
    stack->tid = (int32_t)RAW_CALL(SYS_gettid);
    stack->starter_slot = NO_SLOT;
    stack->depth = 0;
}

static uint64_t capture(struct last_stack *stack, const ucontext_t *context)
{
    uint64_t root_sp = add_frames(stack, context, NULL);
    const struct team *team = team_of_thread();
    for (int level = 0; team && team->open && level < TEAM_NESTING_LIMIT;
         level++, team = team->outer) {
        stack->starter_slot = team->starter_slot;
        stack->starter_ticks = team->started_ticks;
        add_marker(stack, MARKER_PARALLEL);
        add_frames(stack, NULL, &team->site);
    }
    return root_sp;
}

static void list_open_regions(struct ending_item *draft)
{
    const struct regions *regions = thread_current ? &thread_current->regions : NULL;
    draft->region_depth = regions ? (uint32_t)(regions->top - regions->stack) : 0;
    for (uint32_t i = 0;
         i < draft->region_depth && i < sizeof draft->region_names / sizeof *draft->region_names;
         i++)
        draft->region_names[i] = region_node_of(regions, *(regions->top - i))->name;
}

uint64_t last_words_draft(struct ending_item *draft, enum ending_kind kind,
                          const ucontext_t *context)
{
    memset(draft, 0, sizeof *draft);
    draft->kind = kind;
    draft->epoch_ns = clock_ns(CLOCK_REALTIME);
    name_thread(&draft->stack);
    list_open_regions(draft);
    draft->flags = draft->stack.tid == process.pid ? ENDING_MAIN_THREAD : 0;
    if (!context || !lock())
        return 0;
    uint64_t root_sp = capture(&draft->stack, context);
    unlock();
    return root_sp;
}

void last_words_publish(enum stream_kind kind, const struct ending_item *draft)
{
    if (!lock())
        return;
    struct ending_item *item = shared.published[kind];
    if (item) {
        __atomic_store_n(&item->kind, ENDING_NONE, __ATOMIC_SEQ_CST);
        memcpy(&item->flags, &draft->flags, sizeof *item - offsetof(struct ending_item, flags));
        __atomic_store_n(&item->kind, draft->kind, __ATOMIC_RELEASE);
    } else {
        struct stream stream = stream_open(&process.arena, kind, OWNER_PROCESS, sizeof *draft);
        shared.published[kind] = stream_append(&stream, draft, 1, NEED_ESSENTIAL);
    }
    unlock();
}

/* Only an interrupted frame has the address of an instruction's start, so finding the signal's
 * means that its handler has not returned. Or it has, having raised the signal again while that was
 * blocked, as gfortran's and Open MPI's handlers do. */
static bool follows_from(const struct ending_item *draft, const struct ending_item *handled)
{
    if (!handled || handled->stack.tid != draft->stack.tid || !handled->stack.depth)
        return false;
    bool raised_again = draft->signal == handled->signal && draft->flags & ENDING_OWN_SIGNAL;
    for (uint32_t i = raised_again ? 0 : 1; i < draft->stack.depth; i++)
        if (draft->stack.frames[i].frame == handled->stack.frames[0].frame)
            return true;
    return draft->stack.depth > 0 &&
           draft->stack.frames[0].frame == handled->stack.frames[0].frame &&
           draft->stack.frames[0].repeats > handled->stack.frames[0].repeats;
}

void last_words_trace_to_handled_signal(struct ending_item *draft)
{
    if (!lock())
        return;
    if (follows_from(draft, shared.published[STREAM_HANDLED_SIGNAL]))
        memcpy(draft, shared.published[STREAM_HANDLED_SIGNAL], sizeof *draft);
    unlock();
}

void last_words_add_stack(const ucontext_t *context)
{
    if (!lock())
        return;
    if (!shared.stacks.arena)
        shared.stacks =
            stream_open(&process.arena, STREAM_LAST_STACKS, OWNER_PROCESS, sizeof shared.halted);
    memset(&shared.halted, 0, sizeof shared.halted);
    name_thread(&shared.halted);
    capture(&shared.halted, context);
    /* Thousands of these must leave room for the ending itself. */
    stream_append(&shared.stacks, &shared.halted, 1, NEED_NAMES);
    unlock();
}

uint64_t last_words_frame_at(uint64_t address)
{
    uint64_t frame = frame_marker(MARKER_UNKNOWN_CODE);
    if (!lock())
        return frame;
    for (int attempt = 0;
         attempt < UNWIND_ATTEMPTS && shared.unwinder && frame_module(frame) >= FRAME_MODULE_LIMIT;
         attempt++) {
        if (attempt)
            clock_sleep(NS_PER_MS);
        frame = unwind_frame_at(shared.unwinder, address);
    }
    unlock();
    return frame;
}

__attribute__((noinline)) uint64_t last_words_calling_frame(void)
{
    enum { OWN_FRAME_LIMIT = 12 };
    uint64_t frames[OWN_FRAME_LIMIT];
    struct call_stack stack = {.frames = frames, .capacity = OWN_FRAME_LIMIT};
    if (!lock())
        return 0;
    if (shared.unwinder)
        unwind_innermost(shared.unwinder, &CALL_SITE_OF_THIS_FUNCTION, &stack);
    unlock();
    for (uint32_t i = 1; i < stack.depth; i++)
        if (frame_module(frames[i]) != frame_module(frames[0]))
            return frame_module(frames[i]) < FRAME_MODULE_LIMIT ? frames[i] : 0;
    return 0;
}

bool last_words_frame_step(uint64_t return_address, struct frame_step *step)
{
    if (!lock())
        return false;
    bool found = shared.unwinder && unwind_find_step(shared.unwinder, return_address, step);
    unlock();
    return found;
}

static bool passes_through(const struct last_stack *stack, uint64_t start, uint64_t bytes)
{
    if (!bytes || !stack->depth)
        return false;
    uint64_t first = last_words_frame_at(start);
    for (uint32_t i = 0; i < stack->depth && frame_module(first) < FRAME_MODULE_LIMIT; i++)
        if (stack->frames[i].frame - first < bytes)
            return true;
    return false;
}

bool last_words_pass_through(const struct last_stack *stack,
                             const struct function_extent *functions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (passes_through(stack, functions[i].start, functions[i].bytes))
            return true;
    return false;
}

const char *last_words_module_path(uint64_t frame)
{
    const struct module_item *module =
        arena_find_item(&process.arena, STREAM_MODULES, OWNER_PROCESS, frame_module(frame));
    return module ? arena_find_item(&process.arena, STREAM_TEXT, OWNER_PROCESS, module->path)
                  : NULL;
}

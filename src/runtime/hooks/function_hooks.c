/* The two hooks that -finstrument-functions calls. They are safe in a signal handler.
 *
 * An exception under Clang, or a longjmp, leaves functions without a call of the exit hook. So each
 * open call notes its stack frame, and every hook first closes the calls whose frames are gone. */
#include "runtime/hooks/function_hooks.h"

#include "arch/clock.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/hooks/call_paths.h"

#define HOT static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum { LEAST_SIGNAL_FRAME_BYTES = 512, EXIT_REACH = 256 };

static _Thread_local struct call_paths *current;

HOT bool is_own_stack(const struct call_paths *paths, uint64_t sp)
{
    return paths->stack.top - sp < paths->stack.bytes;
}

/* Charges the time since the last call of this, and returns the measured ticks. */
HOT uint64_t charge(struct call_paths *paths, const struct open_call *open)
{
    struct hooks_position *position = &paths->item->hooks;
    uint64_t now = process_ticks(), pause_clock = process_pause_clock();
    if (RARELY(pause_clock))
        now -= pause_sum(pause_clock, now);
    if (RARELY(now < position->ticks))
        now = position->ticks;
    open->charged->path->self_ticks += now - position->ticks;
    position->ticks = now;
    return now;
}

static __attribute__((noinline)) void judge(struct hooked_function *function)
{
    const struct process_info *info = &process.arena.header->info;
    struct moment now = clock_moment(info->flags);
    unsigned __int128 mean_ticks = function->total_ticks / function->timed_calls;
    function->is_tiny = mean_ticks * (now.ns - info->started.ns) <
                        (unsigned __int128)TINY_FUNCTION_NS * (now.ticks - info->started.ticks);
}

HOT void pop(struct call_paths *paths)
{
    const struct open_call *open = paths->top;
    if (RARELY(open == paths->bottom))
        return;
    paths->top = (struct open_call *)open - 1;
    if (!open->timed)
        return;
    uint64_t now = charge(paths, open);
    paths->item->hooks.path = open[-1].charged->path_index;
    struct hooked_function *function = open->site->function;
    if (--function->open_calls)
        return;
    function->total_ticks += now - function->opened_ticks;
    if (!process_is_paused() && RARELY(++function->timed_calls % TINY_FUNCTION_CALLS == 0))
        judge(function);
}

/* A function that calls itself needs no clock: the time is its own on either side. */
HOT void push(struct call_paths *paths, struct open_call *parent, const struct hook_entry *site,
              const struct hook_entry *path, const struct hooked_frame *frame)
{
    struct hooked_function *function = site->function;
    bool timed = !function->is_tiny && function != parent->site->function;
    parent[1] = (struct open_call){.frame = *frame,
                                   .site = site,
                                   .home = path->home,
                                   .charged = timed ? path : parent->charged,
                                   .timed = timed,
                                   .in_recursion = parent->in_recursion || path->home != path};
    if (timed) {
        uint64_t now = charge(paths, parent);
        paths->item->hooks.path = path->path_index;
        if (!function->open_calls)
            function->opened_ticks = now;
        atomic_signal_fence(memory_order_release);
        function->open_calls++;
    }
    atomic_signal_fence(memory_order_release);
    paths->top = parent + 1;
}

/* Where the frame's extent is unknown, `top` is the least that it can be. */
HOT struct hooked_frame frame_of(const struct call_paths *paths, const struct hook_entry *site,
                                 const struct call_site *hook, uint64_t return_address)
{
    static const uint64_t no_slot;
    struct hooked_frame frame = {
        .sp = hook->sp, .return_slot = &no_slot, .return_address = return_address};
    if (RARELY(!is_own_stack(paths, hook->sp)))
        return frame;
    frame.top = hook->sp + 1;
    if (RARELY(!unwind_step_fits(&site->step, hook, paths->stack.top)))
        return frame;
    frame.top = (site->step.from_frame_pointer ? hook->frame_pointer : hook->sp) +
                (uint64_t)site->step.frame_bytes;
    frame.return_slot = (const uint64_t *)(frame.top + (uint64_t)site->step.return_offset);
    frame.return_word = *frame.return_slot;
    return frame;
}

HOT bool is_gone(const struct hooked_frame *open, const struct hooked_frame *entered)
{
    return open->top < entered->top || *open->return_slot != open->return_word ||
           (open->top == entered->top && open->return_address != entered->return_address);
}

/* One frame cannot pass the same site twice without having left it in between. */
HOT void close_abandoned(struct call_paths *paths, const struct hook_entry *site,
                         const struct hooked_frame *frame)
{
    while (RARELY(is_gone(&paths->top->frame, frame)))
        pop(paths);
    for (const struct open_call *open = paths->top; open->frame.top == frame->top; open--)
        while (RARELY(open->site == site) && paths->top >= open)
            pop(paths);
}

/* Whether this is a signal handler that has interrupted a hook. One that jumped away instead of
 * returning has left that hook's mark behind. */
HOT bool interrupts_hook(const struct call_paths *paths, uint64_t sp)
{
    return RARELY(paths->busy_sp) &&
           (!is_own_stack(paths, sp) || (is_own_stack(paths, paths->busy_sp) &&
                                         sp + LEAST_SIGNAL_FRAME_BYTES < paths->busy_sp));
}

HOT void set_busy(struct call_paths *paths, uint64_t sp)
{
    atomic_signal_fence(memory_order_seq_cst);
    paths->busy_sp = sp;
    atomic_signal_fence(memory_order_seq_cst);
}

/* A handler that has interrupted a hook is only counted, which disturbs nothing. */
HOT void enter(struct call_paths *paths, uint64_t function, uint64_t return_address,
               const struct call_site *hook, bool only_count)
{
    const struct hook_entry *site =
        *hook_table_slot(paths->table, site_key(hook->return_address, function));
    if (RARELY(!site ||
               site->unloads != atomic_load_explicit(&call_paths_unloads, memory_order_relaxed)) &&
        !(site = call_paths_site(paths, hook->return_address, function)))
        return;
    struct hooked_frame frame = frame_of(paths, site, hook, return_address);
    if (frame.top && !only_count)
        close_abandoned(paths, site, &frame);
    struct open_call *parent = only_count ? paths->bottom : paths->top;
    const struct hook_entry *path =
        *hook_table_slot(paths->table, path_key(paths, parent, site, return_address));
    if (RARELY(!path)) {
        /* Copies, so that the originals can stay in registers. */
        struct hooked_frame frame_copy = frame;
        struct call_site hook_copy = *hook;
        if (!(path = call_paths_path(paths, parent, site, &frame_copy, &hook_copy)))
            return;
    }
    path->path->calls += !process_is_paused();
    if (!only_count && parent < paths->last)
        push(paths, parent, site, path, &frame);
}

static __attribute__((noinline)) void count_in_handler(struct call_paths *paths, uint64_t function,
                                                       uint64_t return_address,
                                                       struct call_site hook)
{
    enter(paths, function, return_address, &hook, true);
}

EXPORT void __cyg_profile_func_enter(void *function, void *return_address);
EXPORT void __cyg_profile_func_exit(void *function, void *return_address);

void __cyg_profile_func_enter(void *function, void *return_address)
{
    struct call_paths *paths = current;
    if (RARELY(!paths) &&
        (atomic_load_explicit(&process.state, memory_order_relaxed) == RECORDING_OFF ||
         !(paths = current = call_paths_open())))
        return;
    const struct call_site hook = CALL_SITE_OF_THIS_FUNCTION;
    if (interrupts_hook(paths, hook.sp)) {
        count_in_handler(paths, (uintptr_t)function, (uintptr_t)return_address, hook);
        return;
    }
    set_busy(paths, hook.sp);
    enter(paths, (uintptr_t)function, (uintptr_t)return_address, &hook, false);
    set_busy(paths, 0);
}

/* The frame that is left has a top of at least `least_top`. It may never have been seen, as in a
 * forked child. */
static __attribute__((noinline)) void leave_slowly(struct call_paths *paths, uint64_t function,
                                                   uint64_t least_top)
{
    if (paths->top == paths->last && least_top && least_top <= paths->top->frame.sp)
        return;
    while (paths->top->frame.top < least_top) {
        const struct open_call *open = paths->top;
        bool may_be_it =
            open->frame.top == open->frame.sp + 1 && site_function_address(open->site) == function;
        pop(paths);
        if (may_be_it)
            return;
    }
    for (const struct open_call *open = paths->top;
         open > paths->bottom && paths->top - open < EXIT_REACH; open--) {
        if (site_function_address(open->site) != function)
            continue;
        while (paths->top >= open)
            pop(paths);
        return;
    }
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    struct call_paths *paths = current;
    uint64_t sp = (uintptr_t)__builtin_dwarf_cfa();
    if (!paths || interrupts_hook(paths, sp))
        return;
    set_busy(paths, sp);
    /* After a tail call of this hook, the function's frame is gone already. */
    uint64_t least_top = sp + (__builtin_return_address(0) != return_address);
    const struct open_call *open = paths->top;
    if (RARELY(site_function_address(open->site) != (uintptr_t)function ||
               open->frame.top < least_top || open == paths->last))
        leave_slowly(paths, (uintptr_t)function, is_own_stack(paths, sp) ? least_top : 0);
    else
        pop(paths);
    set_busy(paths, 0);
}

void function_hooks_leave_thread(void)
{
    struct call_paths *paths = current;
    current = NULL;
    if (!paths)
        return;
    while (paths->top > paths->bottom)
        pop(paths);
    set_busy(paths, 0);
}

void function_hooks_forget(void)
{
    current = NULL;
    call_paths_forget();
}

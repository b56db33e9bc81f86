/* The two hooks that -finstrument-functions calls. They are safe in a signal handler.
 *
 * An exception under Clang, or a longjmp, leaves functions without a call of the exit hook. So each
 * open call notes its stack frame, and every hook first closes the calls whose frames are gone. */
#include "runtime/hooks/function_hooks.h"

#include "arch/clock.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/hooks/call_paths.h"
#include "runtime/hooks/other_tool.h"

#define HOT static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum { LEAST_SIGNAL_FRAME_BYTES = 512, EXIT_REACH = 256 };

/* The second is the same, where ticks are the cycle counter's. */
static _Thread_local struct call_paths *current, *quick;

HOT bool is_paused(const struct call_paths *paths)
{
    return pause_is_on(paths->info);
}

HOT bool is_own_stack(const struct call_paths *paths, uint64_t sp)
{
    return paths->stack.top - sp < paths->stack.bytes;
}

/* Charges the time since the last call of this, and returns the measured ticks. */
HOT uint64_t charge(struct call_paths *paths, const struct open_call *open, bool quickly)
{
    struct hooks_position *position = &paths->item->hooks;
    uint64_t now = quickly ? arch_counter() : process_ticks();
    uint64_t pause_clock = pause_clock_read(paths->info);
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

/* Returns whether the function is due to be judged. */
HOT bool pop_call(struct call_paths *paths, struct open_call *open, bool quickly)
{
    paths->top = open - 1;
    paths->expected = &open->path->after_exit;
    if (!open->timed)
        return false;
    uint64_t now = charge(paths, open, quickly);
    paths->item->hooks.path = open[-1].charged->path_index;
    struct hooked_function *function = open->site->function;
    if (--function->open_calls)
        return false;
    function->total_ticks += now - function->opened_ticks;
    return !is_paused(paths) && ++function->timed_calls % TINY_FUNCTION_CALLS == 0;
}

static void pop(struct call_paths *paths)
{
    struct open_call *open = paths->top;
    if (open > paths->bottom && pop_call(paths, open, false))
        judge(open->site->function);
}

/* A function that calls itself needs no clock: the time is its own on either side. */
HOT void push(struct call_paths *paths, struct open_call *parent, const struct hook_entry *site,
              struct hook_entry *path, const struct hooked_frame *frame, bool quickly)
{
    struct hooked_function *function = site->function;
    bool timed = !function->is_tiny && function != parent->site->function;
    parent[1] = (struct open_call){.frame = *frame,
                                   .site = site,
                                   .home = path->home,
                                   .path = path,
                                   .charged = timed ? path : parent->charged,
                                   .timed = timed,
                                   .in_recursion = parent->in_recursion || path->home != path};
    if (timed) {
        uint64_t now = charge(paths, parent, quickly);
        paths->item->hooks.path = path->path_index;
        if (!function->open_calls)
            function->opened_ticks = now;
        atomic_signal_fence(memory_order_release);
        function->open_calls++;
    }
    atomic_signal_fence(memory_order_release);
    paths->top = parent + 1;
    paths->expected = &path->after_entry;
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
HOT bool is_open_in_frame(const struct open_call *open, const struct hook_entry *site,
                          const struct hooked_frame *frame)
{
    for (; open->frame.top == frame->top; open--)
        if (open->site == site)
            return true;
    return false;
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
static void enter(struct call_paths *paths, uint64_t function, uint64_t return_address,
                  const struct call_site *hook, bool only_count)
{
    const struct hook_entry *site =
        *hook_table_slot(paths->table, site_key(hook->return_address, function));
    if ((!site || !site_is_current(site)) &&
        !(site = call_paths_site(paths, hook->return_address, function)))
        return;
    struct hooked_frame frame = frame_of(paths, site, hook, return_address);
    while (frame.top && !only_count &&
           (is_gone(&paths->top->frame, &frame) || is_open_in_frame(paths->top, site, &frame)))
        pop(paths);
    struct open_call *parent = only_count ? paths->bottom : paths->top;
    struct hook_entry *path =
        *hook_table_slot(paths->table, path_key(paths, parent, site, return_address));
    if (!path && !(path = call_paths_path(paths, parent, site, &frame, hook)))
        return;
    path->path->calls += !is_paused(paths);
    if (only_count || parent == paths->last)
        return;
    *paths->expected = path;
    push(paths, parent, site, path, &frame, false);
}

static __attribute__((noinline)) void enter_slowly(uint64_t function, uint64_t return_address,
                                                   uint64_t hook_return, uint64_t sp,
                                                   uint64_t frame_pointer)
{
    if (!other_tool.looked_for) /* a library's constructor runs before ours */
        other_tool_find();
    if (other_tool.enter) {
        other_tool.enter((void *)function, (void *)return_address);
        return;
    }
    if (!current && !(current = call_paths_open()))
        return;
    struct call_paths *paths = current;
    quick = process.cycle_counter ? paths : NULL;
    const struct call_site hook = {hook_return, sp, frame_pointer};
    if (interrupts_hook(paths, sp)) {
        enter(paths, function, return_address, &hook, true);
        return;
    }
    set_busy(paths, sp);
    enter(paths, function, return_address, &hook, false);
    set_busy(paths, 0);
}

/* Returns false, having done nothing, unless the call is the predicted one and all is in order. */
HOT bool enter_quickly(struct call_paths *paths, uint64_t function, uint64_t return_address,
                       const struct call_site *hook)
{
    struct open_call *parent = paths->top;
    struct hook_entry *path = *paths->expected;
    const struct hook_entry *site = path->site;
    if (RARELY(!hook_keys_equal(path->key, path_key(paths, parent, site, return_address)) ||
               !hook_keys_equal(site->key, site_key(hook->return_address, function)) ||
               !site_is_current(site) || parent == paths->last))
        return false;
    struct hooked_frame frame = frame_of(paths, site, hook, return_address);
    if (RARELY(is_gone(&parent->frame, &frame) || is_open_in_frame(parent, site, &frame)))
        return false;
    path->path->calls += !is_paused(paths);
    push(paths, parent, site, path, &frame, true);
    return true;
}

EXPORT void __cyg_profile_func_enter(void *function, void *return_address);
EXPORT void __cyg_profile_func_exit(void *function, void *return_address);

void __cyg_profile_func_enter(void *function, void *return_address)
{
    struct call_paths *paths = quick;
    const struct call_site hook = CALL_SITE_OF_THIS_FUNCTION;
    if (!RARELY(!paths || paths->busy_sp)) {
        set_busy(paths, hook.sp);
        bool done = enter_quickly(paths, (uintptr_t)function, (uintptr_t)return_address, &hook);
        set_busy(paths, 0);
        if (!RARELY(!done))
            return;
    }
    if (other_tool.enter)
        other_tool.enter(function, return_address);
    else if (atomic_load_explicit(&process.state, memory_order_relaxed) != RECORDING_OFF)
        enter_slowly((uintptr_t)function, (uintptr_t)return_address, hook.return_address, hook.sp,
                     hook.frame_pointer);
}

/* The frame that is left has a top of at least `least_top`. It may never have been seen, as in a
 * forked child. */
static void leave(struct call_paths *paths, uint64_t function, uint64_t least_top)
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

static __attribute__((noinline)) void leave_slowly(uint64_t function, uint64_t sp,
                                                   uint64_t least_top)
{
    struct call_paths *paths = current;
    if (interrupts_hook(paths, sp))
        return;
    set_busy(paths, sp);
    leave(paths, function, is_own_stack(paths, sp) ? least_top : 0);
    set_busy(paths, 0);
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    struct call_paths *paths = quick;
    uint64_t sp = (uintptr_t)__builtin_dwarf_cfa();
    /* After a tail call of this hook, the function's frame is gone already. */
    uint64_t least_top = sp + (__builtin_return_address(0) != return_address);
    if (!RARELY(!paths || paths->busy_sp)) {
        set_busy(paths, sp);
        struct open_call *open = paths->top;
        if (!RARELY(site_function_address(open->site) != (uintptr_t)function || !function ||
                    open->frame.top < least_top || open == paths->last)) {
            struct hooked_function *left = open->site->function;
            bool is_due = pop_call(paths, open, true);
            set_busy(paths, 0);
            if (RARELY(is_due))
                judge(left);
            return;
        }
        set_busy(paths, 0);
    }
    if (other_tool.exit)
        other_tool.exit(function, return_address);
    else if (current)
        leave_slowly((uintptr_t)function, sp, least_top);
}

void function_hooks_leave_thread(void)
{
    struct call_paths *paths = current;
    current = quick = NULL;
    if (!paths)
        return;
    while (paths->top > paths->bottom)
        pop(paths);
    set_busy(paths, 0);
}

void function_hooks_forget(void)
{
    current = quick = NULL;
    call_paths_forget();
}

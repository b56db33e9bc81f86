/* Dr.Hook's binary interface: the procedures of yomhook as gfortran names them, the layer beneath
 * them that other compilers reach, and drhook.h. All must be here: fiat enters a region by one and
 * leaves it by another. Hidden lengths come in 32 or 64 bits, so only their low half is read. */
#include <drhook.h>
#include <hookline.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"
#include "runtime/regions/hot_path.h"

enum { PRINT_CALL_TREE = 2, PRINT_PROFILE = 3, PRINT_ALWAYS = 99 };

typedef uint32_t __attribute__((may_alias)) handle_word;

/* Tracebacks show this name, since the procedure that was called leaves no frame. */
static __attribute__((noinline)) void dr_hook(const char *name, uint32_t length, int which,
                                              void *handle)
{
    hook_slowly(
        &(struct hook_call){.name = name, .name_length = length, .which = which, .handle = handle});
}

HOT bool go_quickly(const char *name, uint32_t length, int which, void *handle)
{
    struct regions *regions = regions_quick;
    if (!LIKELY(regions && hooks_thread_ready &&
                !atomic_load_explicit(&hooks.watched, memory_order_relaxed)))
        return false;
    if (which == 0) {
        const struct region_step *step = region_begin_quickly(regions, name, length);
        if (LIKELY(step))
            *(handle_word *)handle = step->name_offset;
        return step;
    }
    if (!LIKELY(which == 1 && (*regions->top)->name_offset == *(handle_word *)handle &&
                regions->top > regions->stack))
        return false;
    region_end_quickly(regions);
    return true;
}

/* A step's first entry is always slow, which is when its file is noted. */
HOT void hook(struct hook_call call)
{
    if (call.size > 0 || !go_quickly(call.name, call.name_length, call.which, call.handle))
        hook_slowly(&call);
}

#define NAME const char *name, const int *which
#define CALL(...)                                                                                  \
    ((struct hook_call){.name = name, .name_length = length, .which = *which, __VA_ARGS__})
#define WITH_FILE .file = file, .file_length = file_length

EXPORT void __yomhook_MOD_dr_hook_default8(NAME, double *key, uint32_t length)
{
    if (!go_quickly(name, length, *which, key))
        dr_hook(name, length, *which, key);
}

EXPORT void __yomhook_MOD_dr_hook_default4(NAME, float *key, uint32_t length)
{
    if (!go_quickly(name, length, *which, key))
        dr_hook(name, length, *which, key);
}

EXPORT void __yomhook_MOD_dr_hook_size(NAME, double *key, const int *size, uint32_t length)
{
    hook(CALL(.handle = key, .size = *size));
}

EXPORT void __yomhook_MOD_dr_hook_file(NAME, double *key, const char *file, uint32_t length,
                                       uint32_t file_length)
{
    hook(CALL(.handle = key, WITH_FILE));
}

EXPORT void __yomhook_MOD_dr_hook_file_size(NAME, double *key, const char *file, const int *size,
                                            uint32_t length, uint32_t file_length)
{
    hook(CALL(.handle = key, .size = *size, WITH_FILE));
}

struct team_call {
    struct hook_call call;
    long stride;
};

static void hook_one_thread(void *data, int thread)
{
    const struct team_call *team = data;
    struct hook_call call = team->call;
    call.handle = (double *)call.handle + thread * team->stride;
    hook(call);
}

static void hook_team(struct hook_call call, long count, long stride)
{
    if (hooks_prepare_thread() && count > 0)
        hooks_on_each_thread(hook_one_thread, &(struct team_call){call, stride ? stride : 1},
                             (int)count);
}

#define KEYS const struct fortran_vector *keys
#define TEAM(...)                                                                                  \
    hook_team(CALL(.handle = keys->first, __VA_ARGS__), keys->upper - keys->lower + 1, keys->stride)

EXPORT void __yomhook_MOD_dr_hook_multi_default(NAME, KEYS, uint32_t length)
{
    TEAM(.size = 0);
}

EXPORT void __yomhook_MOD_dr_hook_multi_size(NAME, KEYS, const int *size, uint32_t length)
{
    TEAM(.size = *size);
}

EXPORT void __yomhook_MOD_dr_hook_multi_file(NAME, KEYS, const char *file, uint32_t length,
                                             uint32_t file_length)
{
    TEAM(WITH_FILE);
}

EXPORT void __yomhook_MOD_dr_hook_multi_file_size(NAME, KEYS, const char *file, const int *size,
                                                  uint32_t length, uint32_t file_length)
{
    TEAM(.size = *size, WITH_FILE);
}

EXPORT void __yomhook_MOD_dr_hook_calltree(const int *thread)
{
    if (hooks_prepare_thread())
        hook_call_tree_print(0, thread ? *thread : 0);
}

/* Another compiler's module has its own LHOOK. */
static void pass_switch_back(int *lhook)
{
    if (!hooks.on)
        *lhook = 0;
}

EXPORT void dr_hook_util_(int *lhook, NAME, double *key, const char *file, const int *size,
                          uint32_t length, uint32_t file_length)
{
    hook(CALL(.handle = key, .size = *size, WITH_FILE));
    pass_switch_back(lhook);
}

EXPORT void dr_hook_util_multi_(int *lhook, NAME, double *keys, const int *count, const char *file,
                                const int *size, uint32_t length, uint32_t file_length)
{
    hook_team(CALL(.handle = keys, .size = *size, WITH_FILE), *count, 1);
    pass_switch_back(lhook);
}

EXPORT void hookline_dr_hook_single_(int *lhook, NAME, float *key, uint32_t length)
{
    hook(CALL(.handle = key));
    pass_switch_back(lhook);
}

EXPORT void c_drhook_start_(const char *name, const int *thread, double *key, const char *file,
                            const int *size, uint32_t length, uint32_t file_length)
{
    (void)thread, (void)size;
    const int *which = &(int){0};
    hook(CALL(.handle = key, WITH_FILE));
}

EXPORT void c_drhook_end_(const char *name, const int *thread, double *key, const char *file,
                          const int *size, uint32_t length, uint32_t file_length)
{
    (void)thread;
    const int *which = &(int){1};
    hook(CALL(.handle = key, .size = *size, WITH_FILE));
}

EXPORT void Dr_Hook(const char *name, int option, double *handle, const char *file, int size,
                    int name_length, int file_length)
{
    hook((struct hook_call){
        name ? name : "", file, name_length > 0 && name ? (uint32_t)name_length : LENGTH_UNKNOWN,
        file_length > 0 ? (uint32_t)file_length : LENGTH_UNKNOWN, option, size, handle});
}

EXPORT void dr_hook_init_(void)
{
    hooks_prepare_thread();
}

/* The profile is written when the process ends, and is then complete. */
EXPORT void dr_hook_end_(void)
{
}

/* Hookline never starts MPI or asks it for the rank, so there is nothing to switch. */
EXPORT void c_drhook_not_mpi_(void)
{
}

EXPORT void c_drhook_set_mpi_(void)
{
}

EXPORT void c_drhook_init_(const char *program, const int *threads, uint32_t length)
{
    (void)program, (void)threads, (void)length;
    hooks_prepare_thread();
}

EXPORT void drhook_init(int argument_count, char **arguments)
{
    (void)argument_count, (void)arguments;
    hooks_prepare_thread();
}

EXPORT int drhook_active(void)
{
    return drhook_lhook;
}

EXPORT void drhook_calltree(void)
{
    __yomhook_MOD_dr_hook_calltree(NULL);
}

EXPORT void c_drhook_init_signals_(const int *enforce)
{
    int (*is_initialized)(int *) = *enforce ? NULL : dlsym(RTLD_DEFAULT, "MPI_Initialized");
    int wanted = *enforce;
    if (is_initialized)
        is_initialized(&wanted);
    dlerror();
    if (wanted)
        hooks_start_signals();
}

EXPORT void c_drhook_set_lhook_(const int *on)
{
    drhook_lhook = *on;
}

EXPORT void c_drhook_raise_(const int *number)
{
    raise(*number);
}

EXPORT void c_drhook_prof_(void)
{
    if (!hooks_prepare_thread() || !hooks.profile)
        return;
    hooks.profile->memory = hook_memory_read();
    process_save_now();
}

/* The counts are in the profile, so asking for either writes it. */
EXPORT void c_drhook_print_(const int *unit, const int *thread, const int *what, int *level)
{
    static atomic_bool printed;
    if (*what == PRINT_CALL_TREE && hooks_prepare_thread() &&
        (*level == PRINT_ALWAYS || !atomic_exchange(&printed, true)))
        hook_call_tree_print(*unit, *thread);
    else if (*what != PRINT_CALL_TREE && *what <= PRINT_PROFILE)
        c_drhook_prof_();
}

EXPORT void c_drhook_getenv_(const char *name, char *value, uint32_t length, uint32_t value_length)
{
    char variable[256];
    while (length && name[length - 1] == ' ')
        length--;
    snprintf(variable, sizeof variable, "%.*s", (int)length, name);
    const char *text = getenv(variable);
    memset(value, ' ', value_length);
    if (text)
        memcpy(value, text, strnlen(text, value_length));
}

EXPORT void c_drhook_memcounter_(const int *thread, const long long *bytes, const long long *key)
{
    (void)thread, (void)key;
    const struct regions *regions = hooks_prepare_thread() ? regions_of_thread() : NULL;
    if (regions)
        hook_memory_profile_count(*bytes);
    if (regions && regions->top > regions->stack)
        hook_timeline_check(*bytes < 0 ? '-' : '+', region_step_name(regions, *regions->top));
}

static drhook_abort_t own_abort;

EXPORT void drhook_set_abort(drhook_abort_t function)
{
    own_abort = function;
}

/* fiat's abort also ends the other ranks. */
EXPORT void drhook_abort(const char *file, int line, const char *text)
{
    drhook_abort_t chosen = own_abort ? own_abort : (drhook_abort_t)dlsym(RTLD_DEFAULT, "abor1");
    if (!chosen)
        hookline_abort(text);
    chosen(file, line, text);
    _exit(1);
}

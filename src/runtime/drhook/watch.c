/* Watch points: bytes that must not change, checked at every hook. */
#include <drhook.h>
#include <hookline.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/hash.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"

enum { WATCH_LIMIT = 1024 };
enum key {
    KEY_NONE = 0,
    KEY_LOGICAL = 1,
    KEY_TEXT = 2,
    KEY_I4 = 4,
    KEY_I8 = 8,
    KEY_R4 = 16,
    KEY_R8 = 32
};

static struct watch {
    const void *address; /* NULL in a free entry */
    size_t bytes;
    uint64_t hash;
    int key, count;
    bool aborts;
    char name[80];
} watches[WATCH_LIMIT];

static size_t watch_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t item_bytes(int key)
{
    return key == KEY_TEXT ? 1 : key == KEY_I8 || key == KEY_R8 ? 8 : 4;
}

static void print_value(const struct watch *watch, size_t i)
{
    const void *address = watch->address;
    if (watch->key == KEY_LOGICAL)
        dprintf(STDERR_FILENO, " %c", ((const int32_t *)address)[i] ? 'T' : 'F');
    else if (watch->key == KEY_TEXT)
        dprintf(STDERR_FILENO, "%s%c", i ? "" : " ",
                ((const char *)address)[i] >= ' ' && ((const char *)address)[i] <= '~'
                    ? ((const char *)address)[i]
                    : '?');
    else if (watch->key == KEY_I4 || watch->key == KEY_I8)
        dprintf(STDERR_FILENO, " %" PRId64,
                watch->key == KEY_I4 ? ((const int32_t *)address)[i]
                                     : ((const int64_t *)address)[i]);
    else if (watch->key == KEY_R8)
        dprintf(STDERR_FILENO, " %.17g", ((const double *)address)[i]);
    else if ((((const uint32_t *)address)[i] & INT32_MAX) >
             0x7f800000) /* widening a NaN could trap */
        dprintf(STDERR_FILENO, " nan");
    else
        dprintf(STDERR_FILENO, " %.9g", (double)((const float *)address)[i]);
}

static void tell_change(const struct watch *watch, const char *place, const char *name,
                        uint32_t length)
{
    char bytes[1400], routine[1024];
    struct text text = {bytes, sizeof bytes, 0};
    while (length && name[length - 1] == ' ')
        length--;
    snprintf(routine, sizeof routine, "%.*s", (int)length, name);
    hook_line_begin(&text, hooks_thread_number(), (int)RAW_CALL(SYS_gettid), "check_watch");
    const char *parts[] = {"Watch point '", watch->name, "' has changed, as seen ", place, " '",
                           routine,         "'"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        text_add_printable(&text, parts[i]);
    text_add(&text, watch->key == KEY_NONE ? "" : "; it is now");
    hook_write(0, &text);
    size_t count = watch->key == KEY_NONE ? 0 : watch->bytes / item_bytes(watch->key);
    for (size_t i = 0; i < count && i < (size_t)hooks.options.number.watch_print_max; i++)
        print_value(watch, i);
    dprintf(STDERR_FILENO, "\n");
}

void hook_watches_check(const char *place, const char *name, uint32_t length, bool may_abort)
{
    if (!__atomic_load_n(&watch_count, __ATOMIC_RELAXED) || !process_ensure_started())
        return;
    bool changed = false, aborts = false;
    pthread_mutex_lock(&lock);
    for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
        uint64_t hash = watch->address ? hash_bytes(0, watch->address, watch->bytes) : watch->hash;
        if (hash == watch->hash)
            continue;
        watch->hash = hash;
        tell_change(watch, place, name, length);
        changed = true;
        aborts |= watch->aborts && may_abort;
    }
    pthread_mutex_unlock(&lock);
    if (aborts)
        drhook_abort(__FILE__, __LINE__, "a watch point has changed");
    if (changed)
        hookline_traceback();
}

static struct watch *entry_for(const void *address)
{
    struct watch *free_entry = watch_count < WATCH_LIMIT ? &watches[watch_count] : NULL;
    for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
        if (watch->address == address)
            return watch;
        free_entry = watch->address ? free_entry : watch;
    }
    return free_entry;
}

EXPORT void c_drhook_watch_(const int *active, const char *name, const void *address,
                            const int *bytes, const int *aborts, const int *key, const int *count,
                            const int *traces, uint32_t length)
{
    if (!hooks_prepare_thread() || *bytes <= 0)
        return;
    pthread_mutex_lock(&lock);
    struct watch *watch = entry_for(address);
    if (watch) {
        *watch =
            (struct watch){*active ? address : NULL, (size_t)*bytes, 0, *key, *count, *aborts, ""};
        watch->hash = *active ? hash_bytes(0, address, watch->bytes) : 0;
        while (length && name[length - 1] == ' ')
            length--;
        snprintf(watch->name, sizeof watch->name, "%.*s", (int)length, name);
        watch_count += watch == watches + watch_count;
        hooks.watched = true;
    } else {
        dprintf(STDERR_FILENO, "hookline: a watch point is ignored: there are %d already\n",
                WATCH_LIMIT);
    }
    pthread_mutex_unlock(&lock);
    if (*traces && *active)
        hookline_traceback();
}

EXPORT void c_drhook_check_watch_(const char *place, const int *aborts, uint32_t length)
{
    hook_watches_check("at", place, length, *aborts);
}

/* The procedures of dr_hook_watch_mod, as gfortran names and calls them. An absent option is NULL.
 */

static void watch_from_module(const char *name, uint32_t length, const void *address, long count,
                              int key, const int *const options[4])
{
    int aborts = !options[0] || *options[0], active = !options[1] || *options[1];
    int shown_key = !options[2] || *options[2] ? key : KEY_NONE, traces = options[3] && *options[3];
    int items = (int)count, bytes = (int)(count * (long)item_bytes(key));
    c_drhook_watch_(&active, name, address, &bytes, &aborts, &shown_key, &items, &traces, length);
}

#define OPTIONS const int *aborts, const int *active, const int *prints, const int *traces
#define OPTION_LIST ((const int *const[]){aborts, active, prints, traces})

/* Of an array with gaps, all from its first item to its last is watched. */
#define WATCHES(kind, key)                                                                         \
    EXPORT void __dr_hook_watch_mod_MOD_dr_hook_watch_##kind##_scalar(                             \
        const char *name, const void *value, OPTIONS, uint32_t length)                             \
    {                                                                                              \
        watch_from_module(name, length, value, 1, key, OPTION_LIST);                               \
    }                                                                                              \
    EXPORT void __dr_hook_watch_mod_MOD_dr_hook_watch_##kind##_vec(                                \
        const char *name, const struct fortran_vector *vector, OPTIONS, uint32_t length)           \
    {                                                                                              \
        long count = vector->upper - vector->lower + 1;                                            \
        long stride = vector->stride > 0 ? vector->stride : vector->stride == 0;                   \
        watch_from_module(name, length, vector->first, count > 0 ? (count - 1) * stride + 1 : 0,   \
                          key, OPTION_LIST);                                                       \
    }

WATCHES(logical, KEY_LOGICAL)
WATCHES(i4, KEY_I4)
WATCHES(i8, KEY_I8)
WATCHES(r4, KEY_R4)
WATCHES(r8, KEY_R8)

EXPORT void __dr_hook_watch_mod_MOD_dr_hook_watch_character(const char *name, const char *text,
                                                            OPTIONS, uint32_t length,
                                                            uint32_t text_length)
{
    watch_from_module(name, length, text, text_length, KEY_TEXT, OPTION_LIST);
}

EXPORT void __dr_hook_watch_mod_MOD_dr_hook_check_watch(const char *place, const int *aborts,
                                                        uint32_t length)
{
    hook_watches_check("at", place, length, aborts && *aborts);
}

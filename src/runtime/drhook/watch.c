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
    long count, stride_bytes;
    uint64_t hash;
    int key;
    bool aborts, prints;
    char name[80];
} watches[WATCH_LIMIT];

static size_t watch_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t item_bytes(int key)
{
    return key == KEY_TEXT || key == KEY_NONE ? 1 : key == KEY_I8 || key == KEY_R8 ? 8 : 4;
}

static const void *item_at(const struct watch *watch, long i)
{
    return (const char *)watch->address + i * watch->stride_bytes;
}

static uint64_t hash_of(const struct watch *watch)
{
    size_t bytes = item_bytes(watch->key);
    if (watch->stride_bytes == (long)bytes)
        return hash_bytes(0, watch->address, bytes * (size_t)watch->count);
    uint64_t hash = 0;
    for (long i = 0; i < watch->count; i++)
        hash = hash_bytes(hash, item_at(watch, i), bytes);
    return hash;
}

static void print_value(const struct watch *watch, long i)
{
    const void *address = item_at(watch, i);
    if (watch->key == KEY_LOGICAL)
        dprintf(STDERR_FILENO, " %c", *(const int32_t *)address ? 'T' : 'F');
    else if (watch->key == KEY_TEXT)
        dprintf(STDERR_FILENO, "%s%c", i ? "" : " ",
                *(const char *)address >= ' ' && *(const char *)address <= '~'
                    ? *(const char *)address
                    : '?');
    else if (watch->key == KEY_I4 || watch->key == KEY_I8)
        dprintf(STDERR_FILENO, " %" PRId64,
                watch->key == KEY_I4 ? *(const int32_t *)address : *(const int64_t *)address);
    else if (watch->key == KEY_R8)
        dprintf(STDERR_FILENO, " %.17g", *(const double *)address);
    else if ((*(const uint32_t *)address & INT32_MAX) > 0x7f800000) /* widening a NaN could trap */
        dprintf(STDERR_FILENO, " nan");
    else
        dprintf(STDERR_FILENO, " %.9g", (double)*(const float *)address);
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
    text_add(&text, watch->prints ? "; it is now" : "");
    hook_write(0, &text);
    for (long i = 0; watch->prints && i < watch->count && i != hooks.options.number.watch_print_max;
         i++)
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
        uint64_t hash = watch->address ? hash_of(watch) : watch->hash;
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

/* The thread that held it is not in the child. */
static void unlock_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void set_watch(struct watch wanted, const char *name, uint32_t length, bool active,
                      bool traces)
{
    if (!hooks_prepare_thread() || wanted.count <= 0)
        return;
    while (length && name[length - 1] == ' ')
        length--;
    snprintf(wanted.name, sizeof wanted.name, "%.*s", (int)length, name);
    wanted.hash = active ? hash_of(&wanted) : 0;
    pthread_mutex_lock(&lock);
    if (!watch_count)
        pthread_atfork(NULL, NULL, unlock_in_child);
    struct watch *watch = entry_for(wanted.address);
    if (watch) {
        *watch = active ? wanted : (struct watch){0};
        watch_count += watch == watches + watch_count;
        hooks.watched = true;
    } else if (active) {
        dprintf(STDERR_FILENO, "hookline: a watch point is ignored: there are %d already\n",
                WATCH_LIMIT);
    }
    pthread_mutex_unlock(&lock);
    if (traces && active)
        hookline_traceback();
}

EXPORT void c_drhook_watch_(const int *active, const char *name, const void *address,
                            const int *bytes, const int *aborts, const int *key, const int *count,
                            const int *traces, uint32_t length)
{
    (void)count;
    int kind = *bytes % (int)item_bytes(*key) ? KEY_NONE : *key;
    long size = (long)item_bytes(kind);
    set_watch((struct watch){.address = address,
                             .count = *bytes / size,
                             .stride_bytes = size,
                             .key = kind,
                             .aborts = *aborts,
                             .prints = kind != KEY_NONE},
              name, length, *active, *traces);
}

EXPORT void c_drhook_check_watch_(const char *place, const int *aborts, uint32_t length)
{
    hook_watches_check("at", place, length, *aborts);
}

/* The procedures of dr_hook_watch_mod, as gfortran names and calls them. An absent option is NULL.
 */

static void watch_from_module(const char *name, uint32_t length, const void *address, long count,
                              long stride, int key, const int *const options[4])
{
    set_watch((struct watch){.address = address,
                             .count = count,
                             .stride_bytes = stride * (long)item_bytes(key),
                             .key = key,
                             .aborts = !options[0] || *options[0],
                             .prints = !options[2] || *options[2]},
              name, length, !options[1] || *options[1], options[3] && *options[3]);
}

/* For the module's source, where the first and last items give an array section's stride. */
EXPORT void hookline_dr_hook_watch(const char *name, uint32_t length, const char *first,
                                   const char *last, int count, int key, const int options[4])
{
    long stride =
        count > 1 && key != KEY_TEXT ? (last - first) / (count - 1) / (long)item_bytes(key) : 1;
    watch_from_module(name, length, first, count, stride, key,
                      (const int *const[]){options, options + 1, options + 2, options + 3});
}

#define OPTIONS const int *aborts, const int *active, const int *prints, const int *traces
#define OPTION_LIST ((const int *const[]){aborts, active, prints, traces})

#define WATCHES(kind, key)                                                                         \
    EXPORT void __dr_hook_watch_mod_MOD_dr_hook_watch_##kind##_scalar(                             \
        const char *name, const void *value, OPTIONS, uint32_t length)                             \
    {                                                                                              \
        watch_from_module(name, length, value, 1, 1, key, OPTION_LIST);                            \
    }                                                                                              \
    EXPORT void __dr_hook_watch_mod_MOD_dr_hook_watch_##kind##_vec(                                \
        const char *name, const struct fortran_vector *vector, OPTIONS, uint32_t length)           \
    {                                                                                              \
        watch_from_module(name, length, vector->first, vector->upper - vector->lower + 1,          \
                          vector->stride ? vector->stride : 1, key, OPTION_LIST);                  \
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
    watch_from_module(name, length, text, text_length, 1, KEY_TEXT, OPTION_LIST);
}

EXPORT void __dr_hook_watch_mod_MOD_dr_hook_check_watch(const char *place, const int *aborts,
                                                        uint32_t length)
{
    hook_watches_check("at", place, length, aborts && *aborts);
}

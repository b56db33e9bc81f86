/* Python loads libraries privately, where RTLD_NEXT does not look, and two of its modules may each
 * bring their own copy of one. A module must reach its own copy, or its threads' numbers would come
 * from a runtime that never started them. */
#include "runtime/preload/real_symbol.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#include "format/hash.h"

enum { RECALL_COUNT = 4096, RECALL_PROBES = 16 };

struct nth_module {
    int passed_over;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *module, size_t info_bytes, void *wanted)
{
    (void)info_bytes;
    struct nth_module *nth = wanted;
    if (nth->passed_over-- > 0)
        return 0;
    snprintf(nth->path, sizeof nth->path, "%s", module->dlpi_name);
    return 1;
}

static const struct link_map *module_of(const void *address)
{
    Dl_info unused;
    void *module = NULL;
    return address && dladdr1(address, &unused, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

/* Among a library and what it needs. */
static void *find_from(const char *path, const char *name)
{
    static const char here;
    void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    void *symbol = dlsym(library, name);
    dlclose(library);
    return module_of(symbol) == module_of(&here) ? NULL : symbol;
}

/* dlopen is called outside the walk, because it takes the loader's locks in the other order. */
static void *find_anywhere(const char *name)
{
    void *symbol = NULL;
    for (int index = 1; !symbol; index++) {
        struct nth_module module = {.passed_over = index};
        if (!dl_iterate_phdr(copy_nth_path, &module))
            break;
        symbol = find_from(module.path, name);
    }
    return symbol;
}

static bool loaded_before(const struct link_map *first, const struct link_map *second)
{
    while (second && second != first)
        second = second->l_prev;
    return second;
}

void *real_symbol_search(const char *name, const void *caller)
{
    const struct link_map *calling = module_of(caller);
    void *global = dlsym(RTLD_NEXT, name);
    void *own = calling && !loaded_before(module_of(global), calling)
                    ? find_from(calling->l_name, name)
                    : NULL;
    void *symbol = own ? own : global ? global : find_anywhere(name);
    dlerror(); /* the failed lookups are not the program's */
    return symbol;
}

void *real_symbol_pinned(const char *name, const void *caller)
{
    void *symbol = real_symbol_search(name, caller);
    const struct link_map *module = module_of(symbol);
    if (module && *module->l_name)
        dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
    return symbol;
}

void *real_symbol_recall(const struct real_symbol *symbol, const void *caller)
{
    static struct {
        _Atomic uint64_t key;
        void *_Atomic address;
    } answers[RECALL_COUNT];
    uint64_t key = hash_pair((uintptr_t)symbol, (uintptr_t)caller) | 1;
    for (size_t probe = 0; probe < RECALL_PROBES; probe++) {
        size_t at = (key / 2 + probe) % RECALL_COUNT;
        uint64_t found = answers[at].key;
        if (!found && atomic_compare_exchange_strong(&answers[at].key, &found, key)) {
            void *address = real_symbol_pinned(symbol->name, caller);
            answers[at].address = address;
            return address;
        }
        void *address = answers[at].address;
        if (found == key && address)
            return address;
    }
    return real_symbol_search(symbol->name, caller);
}

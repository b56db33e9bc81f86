#include "runtime/mpi/mpi_symbol.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>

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

static bool is_ours(const void *symbol)
{
    static const char here;
    Dl_info ours, other;
    return dladdr(&here, &ours) && dladdr(symbol, &other) && ours.dli_fbase == other.dli_fbase;
}

/* Python loads MPI privately, where RTLD_NEXT does not look. dlopen is called outside the walk,
 * because it takes the loader's locks in the other order. */
static void *find_in_private_libraries(const char *name)
{
    for (int index = 1;; index++) {
        struct nth_module module = {.passed_over = index};
        if (!dl_iterate_phdr(copy_nth_path, &module))
            return NULL;
        void *library = dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        void *symbol = dlsym(library, name);
        dlclose(library);
        if (symbol && !is_ours(symbol))
            return symbol;
    }
}

void *mpi_symbol_find(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol) {
        symbol = find_in_private_libraries(name);
        dlerror(); /* the failed lookups are not the program's */
    }
    return symbol;
}

/* All entry points are found at once, as a module's first region starts. A worker must not ask the
 * loader, whose lock the starter holds if the region is in a library's constructor. */
#include "runtime/openmp/gomp_runtime.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/openmp/segment.h"
#include "runtime/preload/real_symbol.h"

enum { CALLER_LIMIT = 512 };

const struct gomp_runtime *gomp_at_load;
_Thread_local const struct gomp_runtime *gomp_of_region;

static struct caller {
    struct extent code;
    struct gomp_runtime runtime;
    atomic_bool ready;
} callers[CALLER_LIMIT];
static atomic_uint caller_count;

static struct extent own_code;

static long missing_entry(void)
{
    return 0;
}

/* The locks of OpenMP 2.5 have the same names and another layout. */
static void *find_entry(void *library, const char *name)
{
    void *entry = strstr(name, "_lock") ? dlvsym(library, name, "OMP_3.0") : NULL;
    return entry ? entry : dlsym(library, name);
}

static void fill(struct gomp_runtime *runtime, void *library)
{
#define GOMP_ENTRY_NAME(name) #name,
    static const char *const names[] = {GOMP_ENTRIES(GOMP_ENTRY_NAME)};
    for (int i = 0; i < GOMP_ENTRY_COUNT; i++) {
        void *entry = library ? find_entry(library, names[i]) : NULL;
        runtime->entries[i] = entry ? entry : (void *)missing_entry;
    }
    void *barrier = runtime->entries[ENTRY_GOMP_barrier];
    runtime->measured = barrier != (void *)missing_entry &&
                        !extent_holds(segment_of(barrier), dlsym(library, "__kmpc_fork_call"));
    dlerror(); /* the failed lookups are not the program's */
}

__attribute__((constructor)) static void find_at_load(void)
{
    static struct gomp_runtime runtime;
    int saved_errno = errno;
    own_code = segment_of((const void *)find_at_load);
    if (dlsym(RTLD_NEXT, "GOMP_barrier")) {
        fill(&runtime, RTLD_NEXT);
        gomp_at_load = &runtime;
    }
    dlerror();
    errno = saved_errno; /* a tail call would hide that dlerror allocates for us */
}

/* The library stays loaded, since its entry points are kept. It may be a mere set of stubs. */
static void *open_runtime_of(const void *caller)
{
    const char *const signs[] = {"GOMP_barrier", "omp_set_lock", "omp_set_lock_"};
    Dl_info library;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        void *entry = real_symbol_search(signs[i], caller);
        if (entry && dladdr(entry, &library))
            return dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    }
    return NULL;
}

static const struct gomp_runtime *known_runtime(const void *address)
{
    for (unsigned i = 0; i < caller_count && i < CALLER_LIMIT; i++)
        if (callers[i].ready && extent_holds(callers[i].code, address))
            return &callers[i].runtime;
    return NULL;
}

const struct gomp_runtime *gomp_runtime_search(const void *caller)
{
    const struct gomp_runtime *known = known_runtime(caller), *region = gomp_of_region;
    if (known)
        return known;
    /* A region's body or a task has made a tail call. */
    if (region && extent_holds(own_code, caller))
        return region;
    static _Thread_local struct gomp_runtime unlisted;
    unsigned index = caller_count < CALLER_LIMIT ? caller_count++ : CALLER_LIMIT;
    struct gomp_runtime *runtime = index < CALLER_LIMIT ? &callers[index].runtime : &unlisted;
    void *library = open_runtime_of(caller);
    fill(runtime, library);
    if (index < CALLER_LIMIT && library) {
        callers[index].code = segment_of(caller);
        callers[index].ready = true;
    }
    return runtime;
}

/* Stands in for mmap, munmap and mremap.
 *
 * Open MPI and UCX look these up with dlsym and overwrite their code, to learn when registered
 * memory goes away. They must find libc's, which its free calls too. So ours have only a hidden
 * version, which calls are bound to and dlsym passes over. */
#include <stdarg.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "runtime/core/export.h"
#include "runtime/heap/allocator.h"

enum { REMAP_KEEPS_OLD = 4 }; /* MREMAP_DONTUNMAP, which older headers lack */

INTERPOSED(mmap)
INTERPOSED(munmap)
INTERPOSED(mremap)

#define HIDDEN_VERSION(function, name) __asm__(".symver " #function ", " #name "@" LIBC_VERSION)

static uint64_t page_bytes;

__attribute__((constructor(101))) static void find_page_size(void)
{
    page_bytes = getauxval(AT_PAGESZ);
}

static uint64_t end_of(const void *start, size_t bytes)
{
    return ((uintptr_t)start + bytes + page_bytes - 1) & -page_bytes;
}

/* What the allocator maps is counted when it hands it out. */
static bool is_followed(const void *caller)
{
    return hookline_internal_heap_on && page_bytes && !allocator_holds((uintptr_t)caller);
}

APART void *RECORDING(mmap)(void *wanted, size_t bytes, int protection, int flags, int descriptor,
                            off_t offset)
{
    struct call_site call = CALL_SITE_OF_THIS_FUNCTION;
    void *start = next_mmap()(wanted, bytes, protection, flags, descriptor, offset);
    if (start == MAP_FAILED)
        return start;
    if (flags & MAP_ANONYMOUS && protection != PROT_NONE)
        hookline_internal_heap_mapped((uintptr_t)start, end_of(start, bytes), &call);
    else
        hookline_internal_heap_release_pages((uintptr_t)start, end_of(start, bytes));
    return start;
}

EXPORT void *hookline_mmap(void *wanted, size_t bytes, int protection, int flags, int descriptor,
                           off_t offset)
{
    if (flags & (MAP_ANONYMOUS | MAP_FIXED) && is_followed(__builtin_return_address(0)))
        return RECORDING(mmap)(wanted, bytes, protection, flags, descriptor, offset);
    return next_mmap()(wanted, bytes, protection, flags, descriptor, offset);
}

EXPORT __typeof__(hookline_mmap) hookline_mmap64 __attribute__((alias("hookline_mmap")));

static uint32_t release(const void *start, size_t bytes)
{
    return (uintptr_t)start % page_bytes
               ? 0
               : hookline_internal_heap_release_pages((uintptr_t)start, end_of(start, bytes));
}

EXPORT int hookline_munmap(void *start, size_t bytes)
{
    if (is_followed(__builtin_return_address(0)))
        release(start, bytes);
    return next_munmap()(start, bytes);
}

EXPORT void *hookline_mremap(void *old, size_t old_bytes, size_t bytes, int flags, ...)
{
    struct call_site call = CALL_SITE_OF_THIS_FUNCTION;
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & (MREMAP_FIXED | REMAP_KEEPS_OLD) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    bool followed = is_followed(__builtin_return_address(0));
    uint32_t site = followed ? release(old, old_bytes) : 0;
    void *start = next_mremap()(old, old_bytes, bytes, flags, wanted);
    if (start == MAP_FAILED || flags & REMAP_KEEPS_OLD)
        hookline_internal_heap_restore_pages((uintptr_t)old, end_of(old, old_bytes), site);
    if (start != MAP_FAILED && site)
        hookline_internal_heap_mapped((uintptr_t)start, end_of(start, bytes), &call);
    else if (start != MAP_FAILED && followed)
        release(start, bytes);
    return start;
}

HIDDEN_VERSION(hookline_mmap, mmap);
HIDDEN_VERSION(hookline_mmap64, mmap64);
HIDDEN_VERSION(hookline_munmap, munmap);
HIDDEN_VERSION(hookline_mremap, mremap);

#include "runtime/heap/allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

static uintptr_t library_start, library_end;

/* The lookup itself may allocate, and copes with a failure. */
static _Thread_local volatile bool looking;

#define LOOK_UP(name) (found.name = (__typeof__(found.name))dlsym(RTLD_NEXT, #name))

static bool look_up(void)
{
    if (looking)
        return false;
    looking = true;
    int saved_errno = errno;
    struct allocator found;
    if (LOOK_UP(malloc) && LOOK_UP(free) && LOOK_UP(calloc) && LOOK_UP(realloc) &&
        LOOK_UP(memalign) && LOOK_UP(aligned_alloc) && LOOK_UP(posix_memalign) && LOOK_UP(valloc) &&
        LOOK_UP(pvalloc))
        allocator = found;
    errno = saved_errno;
    looking = false;
    return true;
}

#define FIRST(type, name, failure, parameters, arguments)                                          \
    static type first_##name parameters                                                            \
    {                                                                                              \
        return look_up() ? allocator.name arguments : (failure);                                   \
    }

// clang-format off
FIRST(void *, malloc, NULL, (size_t bytes), (bytes))
FIRST(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
FIRST(void *, realloc, NULL, (void *block, size_t bytes), (block, bytes))
FIRST(void *, memalign, NULL, (size_t alignment, size_t bytes), (alignment, bytes))
FIRST(void *, aligned_alloc, NULL, (size_t alignment, size_t bytes), (alignment, bytes))
FIRST(int, posix_memalign, ENOMEM, (void **block, size_t alignment, size_t bytes),
      (block, alignment, bytes))
FIRST(void *, valloc, NULL, (size_t bytes), (bytes))
FIRST(void *, pvalloc, NULL, (size_t bytes), (bytes))
// clang-format on

static void first_free(void *block)
{
    if (block && look_up())
        allocator.free(block);
}

struct allocator allocator = {first_malloc,         first_free,     first_calloc,
                              first_realloc,        first_memalign, first_aligned_alloc,
                              first_posix_memalign, first_valloc,   first_pvalloc};

bool allocator_holds(uintptr_t code)
{
    return code >= library_start && code < library_end;
}

static int find_library(struct dl_phdr_info *module, size_t info_bytes, void *unused)
{
    (void)info_bytes, (void)unused;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && (uintptr_t)allocator.malloc - start < part->p_memsz) {
            library_start = start;
            library_end = start + part->p_memsz;
            return 1;
        }
    }
    return 0;
}

/* A program that only takes the address of malloc has an undefined symbol there. */
static bool is_defined_before_us(const char *name)
{
    Dl_info first, own;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(dlsym(RTLD_DEFAULT, name), &first, (void **)&symbol, RTLD_DL_SYMENT) &&
           dladdr(&allocator, &own) && first.dli_fbase != own.dli_fbase && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

/* A sanitizer's reports should show no frame of ours, so it gets every call by a jump. */
__attribute__((constructor(101))) static void announce(void)
{
    int saved_errno = errno;
    look_up();
    dl_iterate_phdr(find_library, NULL);
    bool sanitized = allocator_holds((uintptr_t)dlsym(RTLD_NEXT, "__interceptor_malloc"));
    dlerror(); /* the failed lookups are not the program's */
    hookline_internal_heap_start(sanitized || is_defined_before_us("malloc"));
    errno = saved_errno;
}

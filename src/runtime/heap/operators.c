/* Stands in for C++'s new and delete. The standard library's call malloc and free, but those of
 * jemalloc and tcmalloc do not. An exception may pass through any of these. */
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "runtime/core/export.h"
#include "runtime/heap/allocator.h"
#include "runtime/preload/real_symbol.h"

/* No operator has more than three arguments, and each fits a register. */
typedef void *new_operator(size_t bytes, uintptr_t second, uintptr_t third);
typedef void delete_operator(void *block, uintptr_t second, uintptr_t third);

// clang-format off
#define NEW_OPERATORS(EACH)                                                                        \
    EACH(_Znwm, plain) EACH(_ZnwmRKSt9nothrow_t, plain)                                            \
    EACH(_Znam, plain) EACH(_ZnamRKSt9nothrow_t, plain)                                            \
    EACH(_ZnwmSt11align_val_t, aligned) EACH(_ZnwmSt11align_val_tRKSt9nothrow_t, aligned)          \
    EACH(_ZnamSt11align_val_t, aligned) EACH(_ZnamSt11align_val_tRKSt9nothrow_t, aligned)

#define DELETE_OPERATORS(EACH)                                                                     \
    EACH(_ZdlPv, ) EACH(_ZdlPvm, ) EACH(_ZdlPvRKSt9nothrow_t, )                                    \
    EACH(_ZdaPv, ) EACH(_ZdaPvm, ) EACH(_ZdaPvRKSt9nothrow_t, )                                    \
    EACH(_ZdlPvSt11align_val_t, ) EACH(_ZdlPvmSt11align_val_t, )                                   \
    EACH(_ZdaPvSt11align_val_t, ) EACH(_ZdaPvmSt11align_val_t, )                                   \
    EACH(_ZdlPvSt11align_val_tRKSt9nothrow_t, ) EACH(_ZdaPvSt11align_val_tRKSt9nothrow_t, )
// clang-format on

static struct {
    bool plain, aligned, any;
} bypasses_malloc;

/* For a call that comes before our constructors, or from a library that was loaded by then. */
APART void *find_late(struct real_symbol *symbol, const void *caller)
{
    int saved_errno = errno;
    void *found = dlsym(RTLD_NEXT, symbol->name);
    if (found)
        symbol->at_load = found;
    else
        found = real_symbol_recall(symbol, caller);
    errno = saved_errno;
    return found;
}

#define REAL(name)                                                                                 \
    (real##name.at_load ? real##name.at_load : find_late(&real##name, __builtin_return_address(0)))

#define DEFINE_NEW(name, family)                                                                   \
    static struct real_symbol real##name = {#name, NULL};                                          \
    APART void *RECORDING(name)(size_t bytes, uintptr_t second, uintptr_t third)                   \
    {                                                                                              \
        struct call_site call = CALL_SITE_OF_THIS_FUNCTION;                                        \
        void *block = ((new_operator *)REAL(name))(bytes, second, third);                          \
        hookline_internal_heap_allocated(block, bytes, &call);                                     \
        return block;                                                                              \
    }                                                                                              \
    EXPORT void *name(size_t bytes, uintptr_t second, uintptr_t third)                             \
    {                                                                                              \
        if (bypasses_malloc.family && !PASSES_OVER(bytes))                                         \
            return RECORDING(name)(bytes, second, third);                                          \
        return ((new_operator *)REAL(name))(bytes, second, third);                                 \
    }

#define DEFINE_DELETE(name, family)                                                                \
    static struct real_symbol real##name = {#name, NULL};                                          \
    EXPORT void name(void *block, uintptr_t second, uintptr_t third)                               \
    {                                                                                              \
        if (bypasses_malloc.any && heap_may_hold(block))                                           \
            hookline_internal_heap_release(block);                                                 \
        ((delete_operator *)REAL(name))(block, second, third);                                     \
    }

NEW_OPERATORS(DEFINE_NEW)
DELETE_OPERATORS(DEFINE_DELETE)

#define SYMBOL(name, family) &real##name,
static struct real_symbol *const symbols[] = {NEW_OPERATORS(SYMBOL) DELETE_OPERATORS(SYMBOL)};
enum { SYMBOL_COUNT = sizeof symbols / sizeof(struct real_symbol *) };

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static int protection_at(uintptr_t address)
{
    uintptr_t base = (uintptr_t)&__ehdr_start;
    const ElfW(Phdr) *part = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    while (part->p_type != PT_LOAD || address - base - part->p_vaddr >= part->p_memsz)
        part++;
    return PROT_READ | (part->p_flags & PF_X ? PROT_EXEC : 0) |
           (part->p_flags & PF_W ? PROT_WRITE : 0);
}

/* In a program without C++, each library that is loaded later may bring operators of its own, and a
 * stand-in cannot tell whose are meant. So ours is withdrawn: the loader passes over a symbol
 * whose value is 0. */
static void withdraw(const char *name)
{
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    if (!dladdr1(dlsym(RTLD_DEFAULT, name), &found, (void **)&symbol, RTLD_DL_SYMENT) ||
        found.dli_fbase != &__ehdr_start || !symbol)
        return;
    uintptr_t place = (uintptr_t)&symbol->st_value, page = place & -getauxval(AT_PAGESZ);
    int protection = protection_at(place);
    if (mprotect((void *)page, place + 1 - page, protection | PROT_WRITE) != 0)
        return;
    symbol->st_value = 0;
    mprotect((void *)page, place + 1 - page, protection);
}

/* Some builds of an allocator do call malloc from new, and the block must not count twice. */
static bool goes_around_malloc(const struct real_symbol *make, const struct real_symbol *drop)
{
    enum { ALIGNMENT = 64 };
    static struct heap_gauge trial[1 << HEAP_GAUGE_BITS];
    if (!allocator_holds((uintptr_t)make->at_load) || !drop->at_load)
        return false;
    for (size_t i = 0; i < 1 << HEAP_GAUGE_BITS; i++)
        trial[i] = (struct heap_gauge){UINT32_MAX, UINT32_MAX, NULL};
    struct heap_gauge *gauges = hookline_internal_heap_gauges;
    hookline_internal_heap_gauges = trial;
    void *block = ((new_operator *)make->at_load)(ALIGNMENT, ALIGNMENT, 0);
    hookline_internal_heap_gauges = gauges;
    ((delete_operator *)drop->at_load)(block, ALIGNMENT, 0);
    bool counted = false;
    for (size_t i = 0; i < 1 << HEAP_GAUGE_BITS; i++)
        counted |= trial[i].left_bytes != UINT32_MAX;
    return !counted;
}

__attribute__((constructor(103))) static void find_operators(void)
{
    int saved_errno = errno;
    for (size_t i = 0; i < SYMBOL_COUNT; i++) {
        symbols[i]->at_load = dlsym(RTLD_NEXT, symbols[i]->name);
        if (!symbols[i]->at_load)
            withdraw(symbols[i]->name);
    }
    dlerror(); /* the failed lookups are not the program's */
    if (hookline_internal_heap_on) {
        bypasses_malloc.any = allocator_holds((uintptr_t)real_ZdlPv.at_load);
        bypasses_malloc.plain = goes_around_malloc(&real_Znwm, &real_ZdlPv);
        bypasses_malloc.aligned =
            goes_around_malloc(&real_ZnwmSt11align_val_t, &real_ZdlPvSt11align_val_t);
    }
    errno = saved_errno;
}

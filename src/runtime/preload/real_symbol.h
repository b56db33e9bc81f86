/* Finds the function that a caller would have reached without us. Not for signal handlers. */
#ifndef HOOKLINE_RUNTIME_REAL_SYMBOL_H
#define HOOKLINE_RUNTIME_REAL_SYMBOL_H

#include <dlfcn.h>
#include <errno.h>

struct real_symbol {
    const char *name;
    void *at_load; /* in a library that was loaded with the program, and so serves every caller */
};

/* It must not end in a tail call, which would hide that dlerror allocates for us. */
#define REAL_SYMBOL_FIND_AT_LOAD(symbol)                                                           \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        int saved_errno = errno;                                                                   \
        (symbol).at_load = dlsym(RTLD_NEXT, (symbol).name);                                        \
        dlerror();                                                                                 \
        errno = saved_errno;                                                                       \
    }

/* `caller` is any address in the calling module. Returns NULL if no library defines the name. */
void *real_symbol_search(const char *name, const void *caller);

/* The same, for an answer that is kept: its library then stays loaded. */
void *real_symbol_pinned(const char *name, const void *caller);

/* The same, with the answer remembered for each caller. */
void *real_symbol_recall(const struct real_symbol *symbol, const void *caller);

static inline void *real_symbol_for(const struct real_symbol *symbol, const void *caller)
{
    return symbol->at_load ? symbol->at_load : real_symbol_recall(symbol, caller);
}

#endif

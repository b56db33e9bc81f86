/* Symbols that the libraries export. All others are hidden: the program shares their namespace. */
#ifndef HOOKLINE_RUNTIME_EXPORT_H
#define HOOKLINE_RUNTIME_EXPORT_H

#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

/* INTERPOSED(name) defines next_name(), which gives the definition that ours stands in front of.
 * The lookup is done when the library loads, because signal handlers may call these functions and
 * must not enter the loader. Constructors that run before ours look it up themselves. */
#define INTERPOSED(name)                                                                           \
    static __typeof__(name) *next_##name(void)                                                     \
    {                                                                                              \
        static void *found;                                                                        \
        if (!__atomic_load_n(&found, __ATOMIC_RELAXED))                                            \
            __atomic_store_n(&found, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED);                   \
        return (__typeof__(name) *)found;                                                          \
    }                                                                                              \
    __attribute__((constructor(101))) static void find_next_##name(void)                           \
    {                                                                                              \
        next_##name();                                                                             \
    }

#endif

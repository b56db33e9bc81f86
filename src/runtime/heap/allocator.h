/* The allocator that the stand-ins are in front of. */
#ifndef HOOKLINE_RUNTIME_HEAP_ALLOCATOR_H
#define HOOKLINE_RUNTIME_HEAP_ALLOCATOR_H

#include <sys/types.h>

#include "runtime/heap/quick_path.h"

/* Each can always be called: at first it is one that looks them all up. */
struct allocator {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
};

extern struct allocator allocator __attribute__((visibility("hidden")));

/* Whether the code is in the allocator's library. It is false until our constructors have run. */
bool allocator_holds(uintptr_t code);

#define PASSES_OVER(bytes)                                                                         \
    heap_passes_over((uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),     \
                     bytes)

/* A stand-in reaches such a function by a jump, so that it has no frame of its own and this one's
 * caller is the program. Tracebacks leave out the functions whose names begin like this. */
#define RECORDING(name) heap_recording_##name
#define APART __attribute__((noinline)) static

#endif

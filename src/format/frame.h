/* A stack frame as one word: a module's number and a link-time address in it. Such a frame keeps
 * its meaning when a library is unloaded, or loaded again elsewhere. */
#ifndef HOOKLINE_FORMAT_FRAME_H
#define HOOKLINE_FORMAT_FRAME_H

#include <stdint.h>

enum {
    FRAME_MODULE_LIMIT = 0xfff0,
    FRAME_MODULE_WAIT = 0xfffb,   /* the address is an enum sync_kind; only ever a leaf */
    FRAME_MODULE_MPI = 0xfffc,    /* the address is one of the thread's MPI sites */
    FRAME_MODULE_REGION = 0xfffd, /* the address is a region node */
    FRAME_MODULE_MARKER = 0xfffe, /* the address is an enum frame_marker */
};

enum frame_marker {
    MARKER_UNKNOWN_CODE = 0, /* code outside every module, as a JIT compiler makes */
    MARKER_CUT_STACK = 1,    /* stands where the outer frames could not be found */
    MARKER_DROPPED = 2,      /* the arena was full */
    MARKER_PARALLEL = 3,     /* between a worker and the code that started it */
};

#define FRAME_ADDRESS_BITS 48

static inline uint64_t frame_make(uint32_t module, uint64_t address)
{
    return (uint64_t)module << FRAME_ADDRESS_BITS | (address & ((1ULL << FRAME_ADDRESS_BITS) - 1));
}

static inline uint64_t frame_marker(enum frame_marker marker)
{
    return frame_make(FRAME_MODULE_MARKER, marker);
}

/* Of a frame that is in no module. */
static inline const char *frame_marker_name(uint64_t frame)
{
    return frame == frame_marker(MARKER_CUT_STACK)  ? "(cut stack)"
           : frame == frame_marker(MARKER_DROPPED)  ? "(dropped)"
           : frame == frame_marker(MARKER_PARALLEL) ? "(parallel region)"
                                                    : "(unknown code)";
}

static inline uint32_t frame_module(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

static inline uint64_t frame_address(uint64_t frame)
{
    return frame & ((1ULL << FRAME_ADDRESS_BITS) - 1);
}

#endif

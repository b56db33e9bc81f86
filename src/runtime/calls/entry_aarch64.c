/* Here _mcount is an ordinary function, around which compilers keep all that they need. */
#include "format/frame.h"
#include "runtime/calls/calls.h"
#include "runtime/core/export.h"

enum { LARGEST_FRAME_BYTES = 1 << 23 };

/* GCC passes the function's return address and Clang does not, but with -pg both leave it in the
 * function's frame record. frame_address takes off a pointer's signature. */
EXPORT void hookline_internal_mcount(uint64_t passed)
{
    const uint64_t *own_record = __builtin_frame_address(0);
    bool has_record = own_record[0] - (uintptr_t)own_record < LARGEST_FRAME_BYTES;
    uint64_t caller = frame_address(has_record ? ((const uint64_t *)own_record[0])[1] : passed);
    uint64_t callee = frame_address((uintptr_t)__builtin_return_address(0));
    if (!calls_count_known(caller, callee))
        calls_count_new(caller, callee);
}

/* hookline_begin and hookline_end. */
#include <hookline.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"
#include "runtime/regions/hot_path.h"

static atomic_bool drhook_was_asked;

/* Once recording is known to be off for good, this is all that a call costs. */
HOT bool may_record(void)
{
    return atomic_load_explicit(&process.state, memory_order_relaxed) != RECORDING_OFF ||
           !atomic_load_explicit(&drhook_was_asked, memory_order_relaxed);
}

static __attribute__((noinline)) void begin_slowly(const char *text, uint32_t length)
{
    if (!drhook_was_asked) {
        hooks_start_if_switched_on();
        drhook_was_asked = true;
    }
    regions_begin(text, length);
}

HOT void begin(const char *text, uint32_t length)
{
    struct regions *regions = regions_quick;
    if (!LIKELY(regions && region_begin_quickly(regions, text, length)) && may_record())
        begin_slowly(text, length);
}

HOT void end(const char *text, uint32_t length)
{
    struct regions *regions = regions_quick;
    if (LIKELY(regions && region_step_matches(*regions->top, text, length)))
        region_end_quickly(regions);
    else if (atomic_load_explicit(&process.state, memory_order_relaxed) != RECORDING_OFF)
        regions_end(text, length);
}

EXPORT void hookline_begin(const char *name)
{
    begin(name, LENGTH_UNKNOWN);
}

EXPORT void hookline_end(const char *name)
{
    end(name, LENGTH_UNKNOWN);
}

/* Fortran's. Compilers pass the hidden length in 32 or 64 bits, so only the low half is read. */
EXPORT void hookline_begin_(const char *name, uint32_t length)
{
    begin(name, length);
}

EXPORT void hookline_end_(const char *name, uint32_t length)
{
    end(name, length);
}

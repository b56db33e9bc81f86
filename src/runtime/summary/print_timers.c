/* hookline_print_timers. */
#include <errno.h>
#include <hookline.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"
#include "runtime/summary/summary.h"

EXPORT void hookline_print_timers(void)
{
    int saved_errno = errno;
    /* A rank that has had no region yet is waited for too. */
    if (process.state == RECORDING_OFF)
        hooks_start_if_switched_on();
    if (summary_is_possible() && process.purpose.files)
        summary_print(SUMMARY_TIMERS, SUMMARY_ON_REQUEST);
    errno = saved_errno;
}

EXPORT void hookline_print_timers_(void) __attribute__((alias("hookline_print_timers")));

/* Stands in for the rest of glibc's profiler, whose timer would interrupt the program, and whose
 * gmon.out would be empty. */
#include <hookline.h>
#include <sys/gmon.h>

#include "runtime/calls/calls.h"
#include "runtime/core/export.h"

EXPORT void __monstartup(unsigned long low, unsigned long high)
{
    (void)low, (void)high;
}

EXPORT void monstartup(unsigned long low, unsigned long high)
    __attribute__((alias("__monstartup")));

EXPORT void _mcleanup(void)
{
}

EXPORT void moncontrol(int on)
{
    if (on)
        hookline_resume();
    else
        hookline_pause();
}

INTERPOSED(dlclose)

EXPORT int dlclose(void *library)
{
    int result = next_dlclose()(library);
    hookline_internal_counting.closings++;
    return result;
}

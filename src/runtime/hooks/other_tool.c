#include "runtime/hooks/other_tool.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <stddef.h>

struct other_tool other_tool;

/* The version's text lies in libc, wherever the address of a function may lead. */
static function_hook *next_unless_libc(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    Dl_info home, libc;
    bool is_other = next && dladdr(next, &home) && dladdr(gnu_get_libc_version(), &libc) &&
                    home.dli_fbase != libc.dli_fbase;
    return is_other ? (function_hook *)next : NULL;
}

__attribute__((constructor(101))) void other_tool_find(void)
{
    int saved_errno = errno;
    other_tool.looked_for = true;
    other_tool.enter = next_unless_libc("__cyg_profile_func_enter");
    other_tool.exit = next_unless_libc("__cyg_profile_func_exit");
    errno = saved_errno;
}

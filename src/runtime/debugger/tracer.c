#include "runtime/debugger/tracer.h"

#include <fcntl.h>
#include <string.h>

#include "arch/arch.h"
#include "runtime/core/text.h"

static void read_start(const char *path, char *text, size_t capacity)
{
    long file = RAW_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : RAW_CALL(SYS_read, file, text, capacity - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        RAW_CALL(SYS_close, file);
}

bool tracer_is_debugger(void)
{
    static const char label[] = "\nTracerPid:\t";
    static const char *const watchers[] = {"hookline\n", "strace\n", "ltrace\n"};
    char status[512], path[40], name[32];
    read_start("/proc/thread-self/status", status, sizeof status);
    char *pid = strstr(status, label);
    if (!pid || *(pid += sizeof label - 1) == '0')
        return false;
    pid[strcspn(pid, "\n")] = '\0';
    struct text text = {path, sizeof path, 0};
    text_add(&text, "/proc/");
    text_add(&text, pid);
    text_add(&text, "/comm");
    read_start(path, name, sizeof name);
    for (size_t i = 0; i < sizeof watchers / sizeof *watchers; i++)
        if (strcmp(name, watchers[i]) == 0)
            return false;
    return true;
}

/* The process's memory, as Dr.Hook's lines report it. */
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "arena/arena.h"
#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"

static void read_file(const char *path, char *text, size_t capacity)
{
    long file = RAW_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : RAW_CALL(SYS_read, file, text, capacity - 1);
    RAW_CALL(SYS_close, file);
    text[length > 0 ? length : 0] = '\0';
}

static uint64_t number_after(const char *text, const char *key)
{
    size_t key_length = strlen(key);
    const char *end = text + strlen(text);
    while (text + key_length <= end && memcmp(text, key, key_length) != 0)
        text++;
    uint64_t number = 0;
    for (text += key_length; text < end && (*text == ' ' || *text == '\t');)
        text++;
    for (; text < end && *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (uint64_t)(*text - '0');
    return number;
}

uint64_t hook_resident_bytes(void)
{
    char text[128] = "";
    read_file("/proc/self/statm", text, sizeof text);
    return number_after(text, " ") * getauxval(AT_PAGESZ);
}

struct drhook_memory hook_memory_read(void)
{
    static uint64_t first_data_bytes;
    char text[1536] = "";
    read_file("/proc/self/status", text, sizeof text);
    uint64_t data_bytes = 1024 * number_after(text, "VmData:");
    if (!first_data_bytes)
        first_data_bytes = data_bytes;
    struct rusage usage = {0};
    RAW_CALL(SYS_getrusage, RUSAGE_SELF, &usage);
    return (struct drhook_memory){.heap_bytes = saturating_difference(data_bytes, first_data_bytes),
                                  .resident_bytes = 1024 * number_after(text, "VmRSS:"),
                                  .peak_resident_bytes = 1024 * number_after(text, "VmHWM:"),
                                  .stack_bytes = 1024 * number_after(text, "VmStk:"),
                                  .peak_virtual_bytes = 1024 * number_after(text, "VmPeak:"),
                                  .major_faults = (uint64_t)usage.ru_majflt};
}

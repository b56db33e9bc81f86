#include "runtime/regions/constants.h"

#include <link.h>
#include <stddef.h>
#include <stdint.h>

enum { RANGE_LIMIT = 1024 };

/* In rising order. */
static struct range {
    uintptr_t start, end;
} ranges[RANGE_LIMIT];
static size_t range_count;

static void insert(struct range range)
{
    if (range_count == RANGE_LIMIT)
        return;
    size_t at = range_count++;
    for (; at > 0 && ranges[at - 1].start > range.start; at--)
        ranges[at] = ranges[at - 1];
    ranges[at] = range;
}

/* A module's read-only segments come first, and nothing else lies between them. */
static int add_module(struct dl_phdr_info *module, size_t info_bytes, void *unused)
{
    (void)info_bytes, (void)unused;
    struct range range = {0};
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_W)
            break;
        if (!range.end)
            range.start = module->dlpi_addr + segment->p_vaddr;
        range.end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    insert(range);
    return 0;
}

void constants_find(void)
{
    dl_iterate_phdr(add_module, NULL);
}

bool constants_hold(const void *address)
{
    size_t low = 0, high = range_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges[middle].end <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < range_count && ranges[low].start <= (uintptr_t)address;
}

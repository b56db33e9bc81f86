#include "runtime/openmp/segment.h"

#include <link.h>

static int widen_to_segment(struct dl_phdr_info *module, size_t info_bytes, void *wanted)
{
    (void)info_bytes;
    struct extent *extent = wanted;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        uintptr_t start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        struct extent segment = {start, start + module->dlpi_phdr[i].p_memsz};
        if (module->dlpi_phdr[i].p_type == PT_LOAD &&
            extent_holds(segment, (void *)extent->start)) {
            *extent = segment;
            return 1;
        }
    }
    return 0;
}

struct extent segment_of(const void *address)
{
    struct extent extent = {(uintptr_t)address, ((uintptr_t)address | 4095) + 1};
    dl_iterate_phdr(widen_to_segment, &extent);
    return extent;
}

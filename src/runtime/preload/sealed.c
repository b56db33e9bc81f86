#include "runtime/preload/sealed.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "arch/arch.h"

struct place {
    uintptr_t address, page_bytes;
    bool in_data;
    uintptr_t sealed_start, sealed_end; /* the pages that the loader has made read-only */
};

static int find_place(struct dl_phdr_info *module, size_t info_bytes, void *wanted)
{
    (void)info_bytes;
    struct place *place = wanted;
    place->sealed_start = place->sealed_end = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            place->in_data |= place->address - start < part->p_memsz;
        if (part->p_type == PT_GNU_RELRO) {
            place->sealed_start = start & -place->page_bytes;
            place->sealed_end = (start + part->p_memsz) & -place->page_bytes;
        }
    }
    return place->in_data;
}

static bool protect(const struct place *place, int protection)
{
    return RAW_CALL(SYS_mprotect, place->sealed_start, place->sealed_end - place->sealed_start,
                    protection) == 0;
}

bool sealed_write(void *target, const void *source, size_t bytes)
{
    struct place place = {.address = (uintptr_t)target, .page_bytes = getauxval(AT_PAGESZ)};
    if (!dl_iterate_phdr(find_place, &place) || !protect(&place, PROT_READ | PROT_WRITE))
        return false;
    memcpy(target, source, bytes);
    protect(&place, PROT_READ);
    return true;
}

#include "unwind/unwind.h"

#include <link.h>
#include <sys/auxv.h>

/* A program that names _r_debug gets a copy of it, which the loader does not keep up to date. */
static const struct r_debug *find_rendezvous(void)
{
    const struct link_map *program = _r_debug.r_map;
    for (const Elf64_Dyn *entry = program != NULL ? program->l_ld : NULL;
         entry != NULL && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr != 0)
            return (const struct r_debug *)entry->d_un.d_ptr;
    return &_r_debug;
}

void loader_anchors_find(struct loader_anchors *anchors)
{
    const struct r_debug *rendezvous = find_rendezvous();
    *anchors = (struct loader_anchors){
        .rendezvous = (uint64_t)rendezvous,
        .program_headers = getauxval(AT_PHDR),
        .program_header_count = getauxval(AT_PHNUM),
        .loader_base = rendezvous->r_ldbase, /* AT_BASE is 0 under `ld.so ./program` */
        .vdso_base = getauxval(AT_SYSINFO_EHDR),
    };
}

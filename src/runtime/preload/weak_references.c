/* A program may test a weak reference, as to MPI_Init, to learn whether it has that library. Where
 * only our stand-in answered the loader, the reference is made null again. It may also ask dlsym,
 * so where there is no MPI at the start, its references to that lead to ours. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "runtime/preload/lookups.h"
#include "runtime/preload/sealed.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

struct module {
    uintptr_t bias;
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * relocations, *calls;
    size_t relocation_count, relative_count, call_count;
};

/* The loader has added the bias to these, unless the table is read-only. */
static const void *loaded_at(const struct module *module, uintptr_t address)
{
    return (const void *)(address < module->bias ? address + module->bias : address);
}

static void read_dynamic(struct module *module, const ElfW(Dyn) * entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            module->symbols = loaded_at(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_STRTAB)
            module->names = loaded_at(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELA)
            module->relocations = loaded_at(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELASZ)
            module->relocation_count = entry->d_un.d_val / sizeof *module->relocations;
        else if (entry->d_tag == DT_JMPREL)
            module->calls = loaded_at(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_PLTRELSZ)
            module->call_count = entry->d_un.d_val / sizeof *module->calls;
        else if (entry->d_tag == DT_RELACOUNT)
            module->relative_count = entry->d_un.d_val;
    }
}

static void clear_references(const struct module *module)
{
    for (size_t i = module->relative_count; i < module->relocation_count; i++) {
        const ElfW(Rela) *relocation = &module->relocations[i];
        const ElfW(Sym) *symbol = &module->symbols[ELF64_R_SYM(relocation->r_info)];
        if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
            continue;
        uintptr_t *slot = (uintptr_t *)(module->bias + relocation->r_offset);
        if (*slot >= (uintptr_t)__ehdr_start && *slot < (uintptr_t)__etext &&
            !dlsym(RTLD_NEXT, module->names + symbol->st_name))
            sealed_write(slot, &(uintptr_t){0}, sizeof *slot);
    }
}

static void divert_lookups(const struct module *module, const ElfW(Rela) * table, size_t first,
                           size_t count)
{
    for (size_t i = first; table && i < count; i++) {
        const ElfW(Sym) *symbol = &module->symbols[ELF64_R_SYM(table[i].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && !table[i].r_addend &&
            strcmp(module->names + symbol->st_name, "dlsym") == 0)
            sealed_write((void *)(module->bias + table[i].r_offset),
                         &(uintptr_t){(uintptr_t)lookups_dlsym}, sizeof(uintptr_t));
    }
}

/* Our own calls must not lead back to us, through another tool's dlsym or the program's PLT. */
static bool loader_answers_lookups(void)
{
    Dl_info found;
    return dladdr((void *)dlsym, &found) &&
           (strstr(found.dli_fname, "/libc.so") || strstr(found.dli_fname, "/libdl.so"));
}

static int visit(struct dl_phdr_info *info, size_t info_bytes, void *diverts)
{
    (void)info_bytes;
    struct module module = {.bias = info->dlpi_addr};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            read_dynamic(&module, (const ElfW(Dyn) *)(module.bias + part->p_vaddr));
    if (!module.symbols || !module.names)
        return 0;
    if (module.relocations)
        clear_references(&module);
    if (*(bool *)diverts && module.bias != (uintptr_t)__ehdr_start) {
        divert_lookups(&module, module.relocations, module.relative_count, module.relocation_count);
        divert_lookups(&module, module.calls, 0, module.call_count);
    }
    return 0;
}

__attribute__((constructor)) static void clear_weak_references(void)
{
    int saved_errno = errno;
    bool diverts = !dlsym(RTLD_NEXT, "PMPI_Init") && loader_answers_lookups();
    dl_iterate_phdr(visit, &diverts);
    dlerror();           /* the failed lookups are not the program's */
    dlerror();           /* frees the message, which would count towards the heap's peak */
    errno = saved_errno; /* a tail call would hide that dlerror allocates for us */
}

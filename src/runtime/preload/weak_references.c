/* A program may test a weak reference, as to MPI_Init, to learn whether it has that library. Where
 * only our stand-in answered the loader, the reference is made null again. */
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

struct module {
    uintptr_t bias, sealed_start, sealed_end;
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * relocations;
    size_t relocation_count, relative_count;
    bool relocates_code;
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
        else if (entry->d_tag == DT_RELACOUNT)
            module->relative_count = entry->d_un.d_val;
        else if (entry->d_tag == DT_TEXTREL)
            module->relocates_code = true;
    }
}

static void clear(const struct module *module, uintptr_t *slot)
{
    uintptr_t page_bytes = getauxval(AT_PAGESZ), page = (uintptr_t)slot & -page_bytes;
    bool sealed =
        page >= (module->sealed_start & -page_bytes) && page + page_bytes <= module->sealed_end;
    if (sealed && mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = 0;
    if (sealed)
        mprotect((void *)page, page_bytes, PROT_READ);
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
            clear(module, slot);
    }
}

static int visit(struct dl_phdr_info *info, size_t info_bytes, void *unused)
{
    (void)info_bytes, (void)unused;
    struct module module = {.bias = info->dlpi_addr};
    const ElfW(Dyn) *dynamic = NULL;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_DYNAMIC)
            dynamic = (const ElfW(Dyn) *)(module.bias + part->p_vaddr);
        if (part->p_type == PT_GNU_RELRO) {
            module.sealed_start = module.bias + part->p_vaddr;
            module.sealed_end = module.sealed_start + part->p_memsz;
        }
    }
    if (dynamic)
        read_dynamic(&module, dynamic);
    /* Code that is itself relocated must stay executable, so such a module is left alone. */
    if (module.symbols && module.names && module.relocations && !module.relocates_code)
        clear_references(&module);
    return 0;
}

__attribute__((constructor)) static void clear_weak_references(void)
{
    dl_iterate_phdr(visit, NULL);
    dlerror(); /* the failed lookups are not the program's */
}

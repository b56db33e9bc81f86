#include "symbols/plt.h"

#include <string.h>

#include "symbols/elf_file.h"

enum { USUAL_STUB_BYTES = 16, JUMP_BYTES = 6 };

bool plt_is_section(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    const char *name = elf_file_describe_section(elf, section, &header);
    return strncmp(name, ".plt", 4) == 0 || strcmp(name, ".iplt") == 0;
}

/* The address of the pointer that an x86-64 stub jumps through, or 0. Stubs and relocations need
 * not be in the same order, so the jump has to be read. */
static uint64_t jump_slot(Elf_Scn *section, uint64_t address)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2, jump[] = {0xff, 0x25};
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(section, NULL);
    if (!gelf_getshdr(section, &header) || !data || !data->d_buf)
        return 0;
    size_t stub_bytes = header.sh_entsize == 8 ? 8 : USUAL_STUB_BYTES;
    uint64_t offset = (address - header.sh_addr) / stub_bytes * stub_bytes;
    if (offset >= data->d_size || data->d_size - offset < stub_bytes)
        return 0;
    const uint8_t *stub = (const uint8_t *)data->d_buf + offset;
    size_t at = memcmp(stub, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    at += stub[at] == bnd;
    if (at + JUMP_BYTES > stub_bytes || memcmp(stub + at, jump, sizeof jump) != 0)
        return 0;
    int32_t distance;
    memcpy(&distance, stub + at + sizeof jump, sizeof distance);
    return header.sh_addr + offset + at + JUMP_BYTES + (uint64_t)distance;
}

static const char *symbol_name_at(Elf *elf, Elf_Scn *table, size_t index)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol))
        return NULL;
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    return name && *name ? name : NULL;
}

static const char *relocation_target(Elf *elf, const char *section_name, uint64_t slot)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_named(elf, section_name, &header);
    if (!section)
        return NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++)
        if (relocation.r_offset == slot)
            return symbol_name_at(elf, elf_getscn(elf, header.sh_link),
                                  GELF_R_SYM(relocation.r_info));
    return NULL;
}

const char *plt_target(Elf *elf, Elf_Scn *section, uint64_t address)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64)
        return NULL;
    uint64_t slot = jump_slot(section, address);
    if (!slot)
        return NULL;
    const char *name = relocation_target(elf, ".rela.plt", slot);
    return name ? name : relocation_target(elf, ".rela.dyn", slot);
}

#include "views/disassembler.h"

#ifdef HOOKLINE_HAS_CAPSTONE

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <elf.h>

#include "base/alloc.h"

#define QUOTED(number) #number
#define LIBRARY(major) "libcapstone.so." QUOTED(major)
#define FIND(name) (capstone.name = dlsym(library, "cs_" #name))

static struct {
    __typeof__(cs_open) *open;
    __typeof__(cs_option) *option;
    __typeof__(cs_disasm) *disasm;
    __typeof__(cs_free) *free;
    __typeof__(cs_close) *close;
} capstone;

/* Only on demand, so that compute nodes can do without it. */
const char *disassembler_obstacle(void)
{
    if (capstone.close)
        return NULL;
    void *library = dlopen(LIBRARY(CS_API_MAJOR), RTLD_NOW);
    return library && FIND(open) && FIND(option) && FIND(disasm) && FIND(free) && FIND(close)
               ? NULL
               : "No disassembly: " LIBRARY(CS_API_MAJOR) " cannot be loaded; install Capstone.";
}

static void add(json_t *instructions, size_t offset, const char *mnemonic, const char *operands)
{
    char *text = *operands ? alloc_format("%-7s %s", mnemonic, operands) : alloc_text(mnemonic);
    json_t *row = table_add_row(instructions);
    row_set_count(row, "offset", offset);
    row_set_text(row, "instruction", text);
    free(text);
}

/* Capstone lacks many of AVX-512's instructions. Their prefix and operand bytes tell their length,
 * without which all that follows would be misread. */
static size_t unknown_x86_length(const uint8_t *bytes, size_t left)
{
    size_t opcode = bytes[0] == 0x62 ? 4 : bytes[0] == 0xc4 ? 3 : bytes[0] == 0xc5 ? 2 : 0;
    if (!opcode || left < opcode + 3)
        return opcode ? left : 1;
    unsigned map = opcode == 2 ? 1 : bytes[1] & 7, operation = bytes[opcode];
    unsigned mode = bytes[opcode + 1] >> 6, base = bytes[opcode + 1] & 7;
    bool indexed = mode != 3 && base == 4;
    base = indexed ? bytes[opcode + 2] & 7 : base;
    size_t displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    bool immediate = map == 3 || (map == 1 && ((operation & 0xfc) == 0x70 || operation == 0xc2 ||
                                               (operation >= 0xc4 && operation <= 0xc6)));
    return opcode + 2 + indexed + displacement + immediate;
}

void disassembler_decode(const struct kept_code *code, json_t *instructions)
{
    bool x86 = code->machine == EM_X86_64;
    csh handle;
    if (disassembler_obstacle() || (!x86 && code->machine != EM_AARCH64) ||
        capstone.open(x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, x86 ? CS_MODE_64 : CS_MODE_ARM, &handle))
        return;
    if (x86)
        capstone.option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    for (size_t offset = 0; offset < code->length;) {
        cs_insn *decoded;
        if (capstone.disasm(handle, code->bytes + offset, code->length - offset,
                            code->start + offset, 1, &decoded)) {
            add(instructions, offset, decoded->mnemonic, decoded->op_str);
            offset += decoded->size;
            capstone.free(decoded, 1);
        } else {
            add(instructions, offset, "(unknown to Capstone)", "");
            offset += x86 ? unknown_x86_length(code->bytes + offset, code->length - offset) : 4;
        }
    }
    capstone.close(&handle);
}

#else

const char *disassembler_obstacle(void)
{
    return "No disassembly: this Hookline was built without Capstone (Debian: libcapstone-dev).";
}

void disassembler_decode(const struct kept_code *code, json_t *instructions)
{
    (void)code;
    (void)instructions;
}

#endif

#include "unwind/processor.h"

#include <string.h>

#include "unwind/stream.h"

enum {
    REGISTER_RAX = 0,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_INDIRECT = 0xff, /* the next byte's middle bits choose call or jump */
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4,
    CALL_THROUGH_SLOT = 0x15,
    JUMP_THROUGH_SLOT = 0x25,
    LONGEST_CALL_BYTES = 7,
    WRAPPER_BYTES = 256,
};

/* The index in a context of each DWARF register. */
static const uint8_t context_index[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                        REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};

static void load_saved(struct registers *registers, const greg_t *saved)
{
    for (unsigned i = 0; i < sizeof context_index; i++)
        registers->value[i] = (uint64_t)saved[context_index[i]];
    registers->known = (1U << sizeof context_index) - 1;
    registers->pc = (uint64_t)saved[REG_RIP];
    registers->interrupted = true;
}

void processor_load_context(struct registers *registers, const ucontext_t *context)
{
    load_saved(registers, context->uc_mcontext.gregs);
}

bool processor_leave_signal(struct memory *memory, struct registers *registers)
{
    greg_t saved[REG_RIP + 1];
    uint64_t address = registers->value[REGISTER_SP] + offsetof(ucontext_t, uc_mcontext.gregs);
    if (!memory_read(memory, address, saved, sizeof saved))
        return false;
    load_saved(registers, saved);
    return true;
}

bool processor_constant_register(uint64_t number, uint64_t *value)
{
    (void)number;
    *value = 0;
    return false;
}

#define CODE_IS(memory, address, text) code_is(memory, address, text, sizeof(text) - 1)

static bool code_is(struct memory *memory, uint64_t address, const char *code, size_t bytes)
{
    uint8_t found[16];
    return memory_read(memory, address, found, bytes) && memcmp(found, code, bytes) == 0;
}

static uint64_t skip_endbr64(struct memory *memory, uint64_t address)
{
    return CODE_IS(memory, address, "\xf3\x0f\x1e\xfa") ? address + 4 : address;
}

bool processor_is_signal_return(struct memory *memory, uint64_t pc)
{
    /* mov $SYS_rt_sigreturn,%rax; syscall */
    static const char code[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05";
    return CODE_IS(memory, pc, code) || CODE_IS(memory, pc - 7, code);
}

bool processor_is_coroutine_base(struct memory *memory, uint64_t pc)
{
    /* mov %rbx,%rsp; mov (%rsp),%rdi; test %rdi,%rdi */
    return CODE_IS(memory, skip_endbr64(memory, pc), "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff");
}

bool processor_is_new_thread(struct memory *memory, const struct registers *registers)
{
    if (!registers_know(registers, REGISTER_RAX) || registers->value[REGISTER_RAX] != 0)
        return false;
    /* syscall; test %rax,%rax; jl failed; je child */
    static const char code[] = "\x0f\x05\x48\x85\xc0\x7c";
    uint64_t pc = registers->pc;
    return CODE_IS(memory, pc - 2, code) || CODE_IS(memory, pc - 5, code) ||
           CODE_IS(memory, pc - 7, code);
}

static uint64_t signed_32(const uint8_t *bytes)
{
    int32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return (uint64_t)(int64_t)value;
}

/* The length of an indirect call, from the two bytes after its opcode. */
static unsigned indirect_bytes(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return 2;
    unsigned bytes = base == 4 ? 3 : 2;
    if (mode == 0)
        return (base == 4 ? sib & 7 : base) == 5 ? bytes + 4 : bytes;
    return bytes + (mode == 1 ? 1 : 4);
}

struct branch processor_call_before(struct memory *memory, uint64_t return_address,
                                    struct range code)
{
    uint8_t before[LONGEST_CALL_BYTES + 1] = {0};
    const uint8_t *end = before + LONGEST_CALL_BYTES;
    if (!memory_read(memory, return_address - LONGEST_CALL_BYTES, before, LONGEST_CALL_BYTES))
        return (struct branch){BRANCH_NONE, 0};
    uint64_t relative = return_address + signed_32(end - 4);
    if (end[-5] == OPCODE_CALL && range_holds(code, relative))
        return (struct branch){BRANCH_DIRECT, relative};
    if (end[-6] == OPCODE_INDIRECT && end[-5] == CALL_THROUGH_SLOT)
        return (struct branch){BRANCH_THROUGH_SLOT, relative};
    for (unsigned bytes = 2; bytes <= LONGEST_CALL_BYTES; bytes++) {
        const uint8_t *call = end - bytes;
        if (call[0] == OPCODE_INDIRECT && (call[1] >> 3 & 7) == INDIRECT_CALL &&
            indirect_bytes(call[1], call[2]) == bytes)
            return (struct branch){BRANCH_COMPUTED, 0};
    }
    return (struct branch){BRANCH_NONE, 0};
}

struct branch processor_stub_jump(struct memory *memory, uint64_t address)
{
    uint8_t jump[6];
    address = skip_endbr64(memory, address);
    if (CODE_IS(memory, address, "\xf2")) /* the bnd prefix */
        address++;
    if (!memory_read(memory, address, jump, sizeof jump) || jump[0] != OPCODE_INDIRECT ||
        jump[1] != JUMP_THROUGH_SLOT)
        return (struct branch){BRANCH_NONE, 0};
    return (struct branch){BRANCH_THROUGH_SLOT, address + sizeof jump + signed_32(jump + 2)};
}

/* The bytes just read, the latest lowest, as a stand-in for decoding every instruction. */
static uint8_t byte_back(uint64_t recent, unsigned distance)
{
    return (uint8_t)(recent >> 8 * distance);
}

/* Whether the bytes end with pop, leave or an addition to the stack pointer. */
static bool ends_epilogue(uint64_t recent)
{
    return (recent & 0xf8) == 0x58 || (recent & 0xff) == 0xc9 ||
           (recent >> 8 & 0xffffff) == 0x4883c4;
}

static struct branch exit_ending_at(uint64_t recent, uint64_t end, struct range function)
{
    uint64_t far = end + (uint64_t)(int64_t)(int32_t)__builtin_bswap32((uint32_t)recent);
    bool conditional = byte_back(recent, 5) == 0x0f && (byte_back(recent, 4) & 0xf0) == 0x80;
    if ((byte_back(recent, 4) == OPCODE_JUMP || conditional) && !range_holds(function, far))
        return (struct branch){BRANCH_DIRECT, far};
    if (byte_back(recent, 5) == OPCODE_INDIRECT && byte_back(recent, 4) == JUMP_THROUGH_SLOT)
        return (struct branch){BRANCH_THROUGH_SLOT, far};

    uint64_t near = end + (uint64_t)(int64_t)(int8_t)recent;
    if (byte_back(recent, 1) == OPCODE_SHORT_JUMP && !range_holds(function, near))
        return (struct branch){BRANCH_DIRECT, near};

    /* In a long function, most computed jumps belong to switch statements. */
    uint8_t modrm = byte_back(recent, 0);
    uint64_t earlier = recent >> (byte_back(recent, 2) == 0x41 ? 24 : 16);
    if (byte_back(recent, 1) == OPCODE_INDIRECT && (modrm >> 3 & 7) == INDIRECT_JUMP &&
        modrm != JUMP_THROUGH_SLOT &&
        (function.high - function.low <= WRAPPER_BYTES || ends_epilogue(earlier)))
        return (struct branch){BRANCH_COMPUTED, 0};
    return (struct branch){BRANCH_NONE, 0};
}

struct branch processor_next_exit(struct memory *memory, struct range function, uint64_t *at)
{
    uint64_t recent = 0;
    uint64_t from = *at - function.low > sizeof recent ? *at - sizeof recent : function.low;
    struct stream code = stream_open(memory, (struct range){from, function.high});
    struct branch exit = {BRANCH_NONE, 0};
    while (exit.kind == BRANCH_NONE && stream_has_more(&code)) {
        recent = recent << 8 | stream_byte(&code);
        if (code.at > *at)
            exit = exit_ending_at(recent, code.at, function);
    }
    *at = code.at;
    return exit;
}

/* The register into which three bytes of code move the stack pointer, or 0. */
static unsigned stack_copy_target(const uint8_t *code)
{
    static const uint8_t preserved[16] = {[3] = 3, [5] = 6, [12] = 12, 13, 14, 15};
    if ((code[0] & 0xfe) == 0x48 && code[1] == 0x89 && (code[2] & 0xf8) == 0xe0)
        return preserved[(code[0] & 1) << 3 | (code[2] & 7)];
    if ((code[0] & 0xfb) == 0x48 && code[1] == 0x8b && (code[2] & 0xc7) == 0xc4)
        return preserved[(code[0] & 4) << 1 | (code[2] >> 3 & 7)];
    return 0;
}

static struct frame_setup describe_setup(struct memory *memory, uint64_t address, unsigned base)
{
    enum { SUBTRACT = 0xec, ALIGN = 0xe4, PUSHED_BYTES = 256 };
    struct frame_setup setup = {.end = address + 3, .base = (uint8_t)base};
    if (base == REGISTER_FP && CODE_IS(memory, address - 1, "\x55")) {
        setup.is_record = true;
        setup.most_bytes = UINT32_MAX;
        return setup;
    }
    uint8_t code[48];
    if (!memory_read(memory, setup.end, code, sizeof code))
        return (struct frame_setup){0};
    for (const uint8_t *at = code; at + 7 <= code + sizeof code; at++) {
        if (at[0] != 0x48 || (at[1] != 0x81 && at[1] != 0x83))
            continue;
        uint32_t operand = at[1] == 0x81 ? (uint32_t)signed_32(at + 3) : (uint32_t)(int8_t)at[3];
        if (at[2] == SUBTRACT) {
            setup.least_bytes += operand;
            setup.most_bytes += operand;
        } else if (at[2] == ALIGN) {
            setup.most_bytes -= operand;
        }
    }
    /* If the stack pointer then stays put, the copy is just the address of a local variable. */
    if (setup.most_bytes == 0)
        return (struct frame_setup){0};
    setup.most_bytes += PUSHED_BYTES;
    return setup;
}

/* Kernels are tens of KiB long, so most of their code is passed over by the word. */
static bool may_copy_stack(const uint8_t *code)
{
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t prefixes, opcodes;
    __builtin_memcpy(&prefixes, code, sizeof prefixes);
    __builtin_memcpy(&opcodes, code + 1, sizeof opcodes);
    uint64_t unlike = ((prefixes & 0xfa * each_byte) ^ 0x48 * each_byte) |
                      ((opcodes & 0xfd * each_byte) ^ 0x89 * each_byte);
    return ((unlike - each_byte) & ~unlike & 0x80 * each_byte) != 0;
}

struct frame_setup processor_last_frame_setup(struct memory *memory, struct range code)
{
    enum { STRIDE = 256, MOVE_BYTES = 3 };
    uint8_t chunk[STRIDE + 16] = {0};
    for (uint64_t end = code.high; end >= code.low + MOVE_BYTES;) {
        uint64_t start = (end - MOVE_BYTES) & -(uint64_t)STRIDE;
        if (start < code.low)
            start = code.low;
        if (!memory_read(memory, start, chunk, end - start))
            break;
        for (long at = (long)(end - start) - MOVE_BYTES; at >= 0; at--) {
            while (at >= 8 && !may_copy_stack(chunk + at - 7))
                at -= 8;
            unsigned base = stack_copy_target(chunk + at);
            if (base == 0)
                continue;
            struct frame_setup setup = describe_setup(memory, start + (uint64_t)at, base);
            if (setup.end != 0)
                return setup;
        }
        end = start + MOVE_BYTES - 1;
    }
    return (struct frame_setup){0};
}

bool processor_is_outside_frame(struct memory *memory, uint64_t pc)
{
    /* ret, or the start of: endbr64; push %rbp; mov %rsp,%rbp */
    uint64_t next = skip_endbr64(memory, pc);
    return CODE_IS(memory, pc, "\xc3") || CODE_IS(memory, next, "\x55\x48\x89\xe5") ||
           CODE_IS(memory, pc, "\x48\x89\xe5");
}

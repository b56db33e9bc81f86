#include "unwind/processor.h"

#include <signal.h>
#include <sys/prctl.h>

#include "arch/arch.h"

enum {
    INSTRUCTION_BYTES = 4,
    REGISTER_VECTOR_GRANULES = 46,
};

void processor_load_context(struct registers *registers, const ucontext_t *context)
{
    for (unsigned i = 0; i < REGISTER_SP; i++)
        registers->value[i] = context->uc_mcontext.regs[i];
    registers->value[REGISTER_SP] = context->uc_mcontext.sp;
    registers->known = UINT32_MAX;
    registers->pc = context->uc_mcontext.pc;
    registers->interrupted = true;
}

bool processor_leave_signal(struct memory *memory, struct registers *registers)
{
    /* The context holds x0 to x30, sp and pc in a row. */
    uint64_t saved =
        registers->value[REGISTER_SP] + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
    registers->known = UINT32_MAX;
    registers->interrupted = true;
    return memory_read(memory, saved, registers->value, sizeof registers->value) &&
           memory_read_word(memory, saved + sizeof registers->value, &registers->pc);
}

/* The size of a frame that holds SVE registers depends on the vector length. */
bool processor_constant_register(uint64_t number, uint64_t *value)
{
    if (number != REGISTER_VECTOR_GRANULES)
        return false;
    long setting = RAW_CALL(SYS_prctl, PR_SVE_GET_VL);
    *value = (uint64_t)(setting & PR_SVE_VL_LEN_MASK) / 8;
    return !raw_call_failed(setting);
}

/* Unreadable code gives 0, which is no instruction. */
static uint32_t instruction_at(struct memory *memory, uint64_t address)
{
    uint32_t instruction;
    bool read = address % INSTRUCTION_BYTES == 0 &&
                memory_read(memory, address, &instruction, sizeof instruction);
    return read ? instruction : 0;
}

/* Assembly in glibc starts with a bti instruction, or with a nop in its place. */
static uint64_t skip_landing_pad(struct memory *memory, uint64_t address)
{
    uint32_t first = instruction_at(memory, address);
    bool is_pad = (first & 0xffffff3f) == 0xd503241f || first == 0xd503201f;
    return is_pad ? address + INSTRUCTION_BYTES : address;
}

bool processor_is_signal_return(struct memory *memory, uint64_t pc)
{
    const uint32_t load_call_number = 0xd2801168, system_call = 0xd4000001;
    if (instruction_at(memory, pc) == system_call)
        pc -= INSTRUCTION_BYTES;
    return instruction_at(memory, pc) == load_call_number &&
           instruction_at(memory, pc + INSTRUCTION_BYTES) == system_call;
}

bool processor_is_coroutine_base(struct memory *memory, uint64_t pc)
{
    /* mov x0, x19; cbnz x0, setcontext (or cbz, around a jump to it); b or bl */
    pc = skip_landing_pad(memory, pc);
    return instruction_at(memory, pc) == 0xaa1303e0 &&
           (instruction_at(memory, pc + 4) & 0xfe00001f) == 0xb4000000 &&
           (instruction_at(memory, pc + 8) & 0x7c000000) == 0x14000000;
}

/* Here all of clone has unwind tables. */
bool processor_is_new_thread(struct memory *memory, const struct registers *registers)
{
    (void)memory;
    (void)registers;
    return false;
}

static uint64_t signed_field(uint32_t instruction, unsigned lowest_bit, unsigned bits)
{
    uint64_t sign = 1ULL << (bits - 1);
    return ((instruction >> lowest_bit & (2 * sign - 1)) ^ sign) - sign;
}

struct branch processor_call_before(struct memory *memory, uint64_t return_address,
                                    struct range code)
{
    uint64_t address = return_address - INSTRUCTION_BYTES;
    uint32_t call = instruction_at(memory, address);
    uint64_t target = address + signed_field(call, 0, 26) * INSTRUCTION_BYTES;
    if ((call & 0xfc000000) == 0x94000000 && range_holds(code, target)) /* bl */
        return (struct branch){BRANCH_DIRECT, target};
    if ((call & 0xfefff000) == 0xd63f0000) /* blr, with or without authentication */
        return (struct branch){BRANCH_COMPUTED, 0};
    return (struct branch){BRANCH_NONE, 0};
}

struct branch processor_stub_jump(struct memory *memory, uint64_t address)
{
    address = skip_landing_pad(memory, address);
    uint32_t first = instruction_at(memory, address);
    uint32_t second = instruction_at(memory, address + INSTRUCTION_BYTES);
    if ((first & 0x9f00001f) != 0x90000010) /* adrp x16 */
        return (struct branch){BRANCH_NONE, 0};
    uint64_t pages = signed_field(first, 5, 19) << 2 | (first >> 29 & 3);
    uint64_t page = (address & ~0xfffULL) + (pages << 12);
    uint64_t offset = second >> 10 & 0xfff;
    if ((second & 0xffc003ff) == 0xf9400211) /* ldr x17, [x16, offset] */
        return (struct branch){BRANCH_THROUGH_SLOT, page + offset * 8};
    if ((second & 0xffc003ff) == 0x91000210) /* add x16, x16, offset */
        return (struct branch){BRANCH_DIRECT, page + offset};
    return (struct branch){BRANCH_NONE, 0};
}

static struct branch exit_at(uint32_t instruction, uint64_t address, struct range function)
{
    uint64_t target = address;
    if ((instruction & 0xfc000000) == 0x14000000) /* b */
        target += signed_field(instruction, 0, 26) * INSTRUCTION_BYTES;
    else if ((instruction & 0xff000000) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000)
        target += signed_field(instruction, 5, 19) * INSTRUCTION_BYTES; /* b.cond, cbz, cbnz */
    if (!range_holds(function, target))
        return (struct branch){BRANCH_DIRECT, target};
    /* br */
    if ((instruction & 0xfefff000) == 0xd61f0000)
        return (struct branch){BRANCH_COMPUTED, 0};
    return (struct branch){BRANCH_NONE, 0};
}

struct branch processor_next_exit(struct memory *memory, struct range function, uint64_t *at)
{
    struct branch exit = {BRANCH_NONE, 0};
    for (; exit.kind == BRANCH_NONE && *at < function.high; *at += INSTRUCTION_BYTES)
        exit = exit_at(instruction_at(memory, *at), *at, function);
    return exit;
}

struct frame_setup processor_last_frame_setup(struct memory *memory, struct range code)
{
    enum { STRIDE = 256 };
    uint32_t chunk[STRIDE / INSTRUCTION_BYTES];
    code.low += -code.low % INSTRUCTION_BYTES;
    for (uint64_t end = code.high & -(uint64_t)INSTRUCTION_BYTES; end > code.low;) {
        uint64_t start = (end - 1) & -(uint64_t)STRIDE;
        if (start < code.low)
            start = code.low;
        if (!memory_read(memory, start, chunk, end - start))
            break;
        for (; end > start; end -= INSTRUCTION_BYTES)
            if ((chunk[(end - start) / INSTRUCTION_BYTES - 1] & 0xffc003ff) == 0x910003fd)
                return (struct frame_setup){.end = end, /* add x29, sp */
                                            .most_bytes = UINT32_MAX,
                                            .base = REGISTER_FP,
                                            .is_record = true};
    }
    return (struct frame_setup){0};
}

bool processor_is_outside_frame(struct memory *memory, uint64_t pc)
{
    uint32_t next = instruction_at(memory, pc);
    bool returns = (next & 0xfffff000) == 0xd65f0000;
    bool pushes_record = (next & 0xffc07fff) == 0xa9807bfd; /* stp x29, x30, [sp, offset]! */
    return returns || pushes_record || (next & 0xffc003ff) == 0x910003fd;
}

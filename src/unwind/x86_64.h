/* The registers of x86-64, by their DWARF numbers. */
#ifndef HOOKLINE_UNWIND_X86_64_H
#define HOOKLINE_UNWIND_X86_64_H

#include <stdint.h>

enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_RETURN = 16,
    REGISTER_PC = 16,
    REGISTER_COUNT = 17,
    REGISTERS_PRESERVED = 1 << 3 | 1 << 6 | 0xf << 12, /* rbx, rbp, r12 to r15 */
    PROCESSOR_CALL_PUSHES = 1, /* a return address lies right under its caller's stack */
};

static inline uint64_t processor_plain_address(uint64_t address)
{
    return address;
}

#endif

/* The registers of AArch64, by their DWARF numbers. */
#ifndef HOOKLINE_UNWIND_AARCH64_H
#define HOOKLINE_UNWIND_AARCH64_H

#include <stdint.h>

enum {
    REGISTER_FP = 29,
    REGISTER_RETURN = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTER_COUNT = 32,
    REGISTERS_PRESERVED = 0x7ff << 19, /* x19 to x29 */
    PROCESSOR_CALL_PUSHES = 0,         /* a function saves its return address where it likes */
};

/* Without its pointer-authentication code. XPACLRI does nothing on processors that have none. */
static inline uint64_t processor_plain_address(uint64_t address)
{
    register uint64_t x30 __asm__("x30") = address;
    __asm__("hint #7" : "+r"(x30));
    return x30;
}

#endif

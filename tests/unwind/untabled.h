/* Code without unwind tables. Each function calls `next`, whose caller it then is. */
#ifndef HOOKLINE_TESTS_UNWIND_UNTABLED_H
#define HOOKLINE_TESTS_UNWIND_UNTABLED_H

#include "shapes.h"

typedef void kernel(continuation *next);

/* Like a BLAS kernel: it spoils the frame pointer, keeps its stack pointer in a register, and
 * leaves 28 KiB of stack as it found them. */
kernel realigning_kernel;

/* It has 1 KiB of such stack, and no register points at its frame. */
kernel plain_kernel;

/* Its unwind entry ignores its frame. */
kernel misdescribed_kernel;

/* It saves nothing and calls nothing: it traps. */
void trapping_kernel(void);

/* A position-independent function with a frame pointer, for copying. */
extern const char generated_code[], generated_code_end[];

/* Compiled C, with and without frame pointers. They call `note` with each return address. */
typedef void untabled_function(unsigned levels, void (*note)(const void *), continuation *next);
untabled_function untabled_framed, untabled_frameless;

#endif

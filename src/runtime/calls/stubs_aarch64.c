/* The loader may run another library's IFUNC resolver before it has filled in our addresses. */
__asm__(".pushsection .text\n.p2align 4\n"
        ".globl _mcount\n.type _mcount, %function\n_mcount:\n"
        ".cfi_startproc\n"
        "hint 34\n" /* bti c */
        "adrp x16, :got:hookline_internal_mcount\n"
        "ldr x16, [x16, :got_lo12:hookline_internal_mcount]\n"
        "cbz x16, 1f\n"
        "br x16\n"
        "1: ret\n"
        ".cfi_endproc\n.size _mcount, . - _mcount\n.popsection");

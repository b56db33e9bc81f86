/* The loader may run another library's IFUNC resolver before it has filled in our addresses. */
#define STUB(name, target)                                                                         \
    __asm__(".pushsection .text\n.p2align 4\n"                                                     \
            ".globl " name "\n.type " name ", @function\n" name ":\n"                              \
            ".cfi_startproc\n"                                                                     \
            "endbr64\n"                                                                            \
            "cmpq $0, " target "@GOTPCREL(%rip)\n"                                                 \
            "je 1f\n"                                                                              \
            "jmp *" target "@GOTPCREL(%rip)\n"                                                     \
            "1: ret\n"                                                                             \
            ".cfi_endproc\n.size " name ", . - " name "\n.popsection")

STUB("mcount", "hookline_internal_mcount");
STUB("_mcount", "hookline_internal_mcount");
STUB("__fentry__", "hookline_internal_fentry");

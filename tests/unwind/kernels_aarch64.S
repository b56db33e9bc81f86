/* See untabled.h. */
    .text
    .globl realigning_kernel, plain_kernel, misdescribed_kernel, trapping_kernel
    .globl generated_code, generated_code_end
    .p2align 2

realigning_kernel:
    stp x29, x30, [sp, #-96]!
    mov x29, sp
    sub x9, sp, #0x7000
    and sp, x9, #-4096
    blr x0
    mov sp, x29
    ldp x29, x30, [sp], #96
    ret

plain_kernel:
    stp x29, x30, [sp, #-16]!
    sub sp, sp, #1024
    mov x29, #0
    blr x0
    add sp, sp, #1024
    ldp x29, x30, [sp], #16
    ret

trapping_kernel:
    sub sp, sp, #176
    mov x8, #172 /* getpid */
    svc #0
    mov x1, #5   /* SIGTRAP */
    mov x8, #129 /* kill */
    svc #0
    add sp, sp, #176
    ret

generated_code:
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    sub sp, sp, #512
    blr x0
    mov sp, x29
    ldp x29, x30, [sp], #16
    ret
generated_code_end:

misdescribed_kernel:
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    blr x0
    ldp x29, x30, [sp], #16
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits

/* See untabled.h. */
    .text
    .globl realigning_kernel, plain_kernel, misdescribed_kernel, trapping_kernel
    .globl generated_code, generated_code_end

realigning_kernel:
    sub $0x58, %rsp
    mov %rbx, (%rsp)
    mov %rbp, 8(%rsp)
    mov %rsp, %rbx
    sub $0x7080, %rsp
    and $-4096, %rsp
    mov $12345, %ebp
    call *%rdi
    mov %rbx, %rsp
    mov (%rsp), %rbx
    mov 8(%rsp), %rbp
    add $0x58, %rsp
    ret

plain_kernel:
    push %rbp
    sub $1024, %rsp
    xor %ebp, %ebp
    call *%rdi
    add $1024, %rsp
    pop %rbp
    ret

trapping_kernel:
    int3
    nop
    ret

generated_code:
    push %rbp
    mov %rsp, %rbp
    sub $512, %rsp
    call *%rdi
    leave
    ret
generated_code_end:

misdescribed_kernel:
    .cfi_startproc
    push $0
    call *%rdi
    pop %rax
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits

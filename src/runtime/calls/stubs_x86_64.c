/* GCC calls mcount and __fentry__ behind its own back: the function's arguments are still in their
 * registers, and the stack may have any alignment. */
#include "runtime/calls/arc_table.h"
#include "runtime/calls/calls.h"

#define SHARE(name, value) __asm__(".set .L" #name ", %c0" ::"i"(value))

static __attribute__((used)) void share_layouts(void)
{
    SHARE(recorded, offsetof(struct call_counting, recorded));
    SHARE(closings_now, offsetof(struct call_counting, closings));
    SHARE(pause_clock, offsetof(struct process_info, pause_clock));
    SHARE(own_mask, offsetof(struct arc_shortcut, mask));
    SHARE(own_index, offsetof(struct arc_shortcut, index));
    SHARE(mask, offsetof(struct arc_index, mask));
    SHARE(entry_shift, __builtin_ctz(sizeof(struct arc_entry)));
    SHARE(caller, offsetof(struct arc_index, entries[0].caller));
    SHARE(callee, offsetof(struct arc_index, entries[0].callee));
    SHARE(item, offsetof(struct arc_index, entries[0].item));
    SHARE(closings, offsetof(struct arc_index, entries[0].closings));
    SHARE(count, offsetof(struct call_arc_item, count));
    SHARE(callee_shift, ARC_CALLEE_SHIFT);
    SHARE(hash_factor, ARC_HASH_FACTOR);
    SHARE(hash_shift, ARC_HASH_SHIFT);
}

/* clang-format off */

/* The usual case of calls_count_known, since saving all registers for it would double the cost.
 * With the caller in %rcx, it goes on at 2 if the call is dealt with, and otherwise at 3. The loader
 * may run another library's IFUNC resolver before it has filled in our addresses. */
#define COUNT_IN_OWN_TABLE \
    "mov hookline_internal_counting@GOTPCREL(%rip), %rax; test %rax, %rax; jz 2f\n" \
    "mov .Lrecorded(%rax), %rax; test %rax, %rax; jz 3f\n" \
    "cmpq $0, .Lpause_clock(%rax); js 2f\n" \
    "mov (%rsp), %rax; shl $.Lcallee_shift, %rax; add %rcx, %rax\n" \
    "imul $.Lhash_factor, %rax; shr $.Lhash_shift, %rax\n" \
    "mov hookline_internal_shortcut@gottpoff(%rip), %r11; and %fs:.Lown_mask(%r11), %rax\n" \
    "mov %fs:.Lown_index(%r11), %r11; test %r11, %r11; jz 3f\n" \
    "1: shl $.Lentry_shift, %rax\n" \
    "mov .Lcallee(%r11, %rax), %rdx; cmp (%rsp), %rdx; jne 4f\n" \
    "cmp .Lcaller(%r11, %rax), %rcx; jne 4f\n" \
    "mov hookline_internal_counting@GOTPCREL(%rip), %rdx\n" \
    "mov .Lclosings_now(%rdx), %rdx; cmp .Lclosings(%r11, %rax), %rdx; jne 3f\n" \
    "mov .Litem(%r11, %rax), %rax; test %rax, %rax; jz 3f\n" \
    "incq .Lcount(%rax)\n"

#define TRY_NEXT_ENTRY \
    "shr $.Lentry_shift, %rax; inc %rax; and .Lmask(%r11), %rax; test %rdx, %rdx; jnz 1b\n"

/* The three registers that the entry has put in the red zone become part of this frame. */
#define COUNT_IN_C \
    "sub $24, %rsp\n.cfi_def_cfa_offset 32\n" \
    "push %rbp\n.cfi_def_cfa_offset 40\n.cfi_offset %rbp, -40\n" \
    "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n" \
    "push %rsi; push %rdi; push %r8; push %r9; push %r10\n" \
    "and $-16, %rsp; mov %rcx, %rdi; mov 32(%rbp), %rsi\n" \
    "call *hookline_internal_count_call@GOTPCREL(%rip)\n" \
    "lea -40(%rbp), %rsp\n" \
    "pop %r10; pop %r9; pop %r8; pop %rdi; pop %rsi\n" \
    "pop %rbp\n.cfi_def_cfa %rsp, 32\n.cfi_restore %rbp\n" \
    "add $24, %rsp\n.cfi_def_cfa_offset 8\n"

/* `find_caller` puts the function's return address in %rcx. %r11 holds no argument. */
#define ENTRY(name, find_caller) __asm__( \
    ".pushsection .text\n.p2align 6\n" \
    ".globl " name "\n.type " name ", @function\n" name ":\n.cfi_startproc\n" \
    "endbr64\n" \
    "mov %rax, -8(%rsp); mov %rcx, -16(%rsp); mov %rdx, -24(%rsp)\n" \
    find_caller "\n" COUNT_IN_OWN_TABLE \
    "2: mov -8(%rsp), %rax; mov -16(%rsp), %rcx; mov -24(%rsp), %rdx\n" \
    "ret\n" \
    "4: " TRY_NEXT_ENTRY \
    "3: " COUNT_IN_C \
    "jmp 2b\n" \
    ".cfi_endproc\n.size " name ", . - " name "\n.popsection")

/* clang-format on */

/* After the function's prologue. */
ENTRY("mcount", "mov 8(%rbp), %rcx");
__asm__(".globl _mcount\n.set _mcount, mcount");

/* Before it. In a nested function GCC pushes the static chain around the call, and the instruction
 * that we return to is then `pop %r10`. */
ENTRY("__fentry__", "mov (%rsp), %rax; mov 8(%rsp), %rcx\n"
                    "cmpw $0x5a41, (%rax); cmove 16(%rsp), %rcx");

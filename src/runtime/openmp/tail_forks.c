#include "runtime/openmp/tail_forks.h"

_Thread_local const void *tail_fork_body;

#ifdef __x86_64__
#include <stdatomic.h>
#include <string.h>

#include "runtime/openmp/segment.h"
#include "runtime/preload/real_symbol.h"

enum { CALLER_LIMIT = 512 };

static struct real_symbol real_fork = {"__kmpc_fork_call", NULL};
REAL_SYMBOL_FIND_AT_LOAD(real_fork)

/* By module, so that a worker with a nested region need not ask the loader. */
static struct caller {
    struct extent code;
    void *_Atomic fork;
} callers[CALLER_LIMIT];
static atomic_uint caller_count;

static struct caller *caller_with(const void *body)
{
    for (unsigned i = 0; i < caller_count && i < CALLER_LIMIT; i++)
        if (callers[i].fork && extent_holds(callers[i].code, body))
            return &callers[i];
    unsigned index = caller_count < CALLER_LIMIT ? caller_count++ : CALLER_LIMIT;
    if (index >= CALLER_LIMIT)
        return NULL;
    callers[index].code = segment_of(body);
    callers[index].fork = real_symbol_for(&real_fork, body);
    return &callers[index];
}

/* Whether the call before `after` goes through the procedure linkage table or its offset table. */
static bool leaves_module(struct extent code, const unsigned char *after)
{
    if (!extent_holds(code, after - 6) || !extent_holds(code, after - 1))
        return false;
    if (after[-5] != 0xe8)
        return after[-6] == 0xff && after[-5] == 0x15;
    int32_t distance;
    memcpy(&distance, after - 4, sizeof distance);
    const unsigned char *target = after + distance;
    if (!extent_holds(code, target) || !extent_holds(code, target + 6))
        return true;
    target += target[0] == 0xf3 ? 4 : 0; /* endbr64 */
    target += target[0] == 0xf2;         /* bnd */
    return target[0] == 0xff && target[1] == 0x25;
}

__attribute__((used)) static void *note_fork(const void *body, const void *return_address)
{
    const struct caller *caller = caller_with(body);
    tail_fork_body = caller && !leaves_module(caller->code, return_address) ? body : NULL;
    return caller ? caller->fork : real_symbol_for(&real_fork, body);
}

/* C cannot pass on a variable list of arguments. All of them are words. */
#define SAVE(name) "push %" #name "; .cfi_adjust_cfa_offset 8\n"
#define RESTORE(name) "pop %" #name "; .cfi_adjust_cfa_offset -8\n"
// clang-format off
__asm__(".pushsection .text; .globl __kmpc_fork_call; .type __kmpc_fork_call, @function\n"
        "__kmpc_fork_call: .cfi_startproc; endbr64\n"
        SAVE(rdi) SAVE(rsi) SAVE(rdx) SAVE(rcx) SAVE(r8) SAVE(r9) SAVE(rax)
        "mov %rdx, %rdi; mov 56(%rsp), %rsi; call note_fork; mov %rax, %r11\n"
        RESTORE(rax) RESTORE(r9) RESTORE(r8) RESTORE(rcx) RESTORE(rdx) RESTORE(rsi) RESTORE(rdi)
        "jmp *%r11; .cfi_endproc; .size __kmpc_fork_call, . - __kmpc_fork_call; .popsection");
// clang-format on
#endif

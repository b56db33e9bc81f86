/* Nearly all time goes to one line. The tests put awkward text in place of the marked comment. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sum = 1;

__attribute__((noinline)) static void churn(void)
{
#ifdef __x86_64__
    /* Never executed: instructions that some versions of Capstone lack. */
    __asm__("jmp 1f; vpternlogd $0x62, 0x1234(%rax,%rbx,4), %zmm1, %zmm2; kmovd %k1, %eax;"
            "vpdpbusd 64(%rsp), %zmm1, %zmm2; vrndscalepd $9, 8(%rip), %ymm17;"
            "vpermt2pd %ymm1, %ymm2, %ymm3; kshiftrq $3, %k1, %k2; vpsraq $5, %ymm1, %ymm2; 1:");
#endif
    /* AWKWARD */
    for (unsigned long i = 1; i < 200000; i++)
        sum = sum / i * sum % (i + 3) + 0x7777777777; /* HOT */
}

int main(int count, char **words)
{
    (void)words;
    while (clock() < CLOCKS_PER_SEC / 8)
        churn(); /* CALL */
    if (count > 1)
        abort(); /* SECRET */
    return 0;
}

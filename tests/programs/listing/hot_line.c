/* Nearly all time goes to one line. The tests put awkward text in place of the marked comment. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sum = 1;

__attribute__((noinline)) static void churn(void)
{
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

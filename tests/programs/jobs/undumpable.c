/* Forbids others to read its memory, as ptrace restrictions do, and then waits for its input. */
#include <stdio.h>
#include <sys/prctl.h>

int main(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    puts("ready");
    fflush(stdout);
    getchar();
    return 0;
}

/* Opens and closes a region for each line of its input, which may also crash or exec. */
#include <hookline.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void)
{
    hookline_begin("start");
    hookline_end("start");
    char line[64];
    while (puts("ready"), fflush(stdout), scanf("%63s", line) == 1) {
        hookline_begin(line);
        if (!strcmp(line, "crash"))
            *(volatile int *)NULL = 1;
        if (!strcmp(line, "exec"))
            execl("/proc/self/exe", "lines", NULL);
        hookline_end(line);
    }
    return 0;
}

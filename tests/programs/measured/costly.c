/* Does one thing that costs a recording something, as often as it is told. */
#include <fcntl.h>
#include <hookline.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile block;
static volatile int entries;

int main(int count, char **words)
{
    const char *what = words[count - 2];
    int sink = open("/dev/null", O_WRONLY);
    for (long left = strtol(words[count - 1], NULL, 10); left > 0; left--) {
        if (strcmp(what, "regions") == 0) {
            hookline_begin("brief");
            hookline_end("brief");
        } else if (strcmp(what, "heap") == 0) {
            block = malloc(100);
            free(block);
        } else if (strcmp(what, "io") == 0) {
            if (write(sink, "x", 1) != 1)
                return 1;
        } else {
#pragma omp parallel num_threads(1)
#pragma omp critical
            entries++;
        }
    }
    return 0;
}

/* Arguments: seconds in `kernel`, in `setup`, in `shared` beneath `second`, and asleep; then steps,
 * each of which enters a region, keeps 8 MB and writes 1,000 bytes. */
#include <fcntl.h>
#include <hookline.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "routines.h"

enum { BLOCK_BYTES = 8000000 };

WORKER(kernel)
WORKER(setup)
WORKER(shared)

APART static void first(double seconds)
{
    shared(seconds);
}

APART static void second(double seconds)
{
    shared(seconds);
}

APART static int keep(int file)
{
    HOOKLINE_SCOPE("step");
    static char *volatile block;
    block = memset(malloc(BLOCK_BYTES), 1, BLOCK_BYTES);
    return write(file, block, 1000) != 1000;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 3;
    setup(strtod(argv[2], NULL));
    hookline_begin("solve");
    kernel(strtod(argv[1], NULL));
    hookline_end("solve");
    first(0.05);
    second(strtod(argv[3], NULL));
    doze(strtod(argv[4], NULL));
    int file = creat("written", 0600), failed = 0;
    for (int step = 0; step < strtol(argv[5], NULL, 10); step++)
        failed |= keep(file);
    return failed;
}

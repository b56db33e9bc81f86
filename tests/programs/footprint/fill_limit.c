/* Prints how many bytes of address space are left after some work. */
#include <stdio.h>
#include <stdlib.h>

#include "../measured/spin.h"

enum { BLOCK_BYTES = 200000 };

static void *volatile kept;

int main(void)
{
    long bytes = 0;
    printf("room ");
    spin(0.03);
    while ((kept = malloc(BLOCK_BYTES)))
        bytes += BLOCK_BYTES;
    printf("%ld\n", bytes);
    return 0;
}

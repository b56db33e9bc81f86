/* Writes to each of 40 files from each of 40 call paths. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { COUNT = 40 };

static const char bytes[COUNT];

#define ONE total += write(file, bytes, size);
#define FIVE ONE ONE ONE ONE ONE

int main(void)
{
    long total = 0;
    for (size_t size = 1; size <= COUNT; size++) {
        char name[16];
        snprintf(name, sizeof name, "f%zu", size - 1);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        FIVE FIVE FIVE FIVE FIVE FIVE FIVE FIVE close(file);
    }
    return total != COUNT * COUNT * (COUNT + 1) / 2;
}

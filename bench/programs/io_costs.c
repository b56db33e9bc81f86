/* Prints the nanoseconds that each kind of I/O call takes, in its quickest batch. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 20 };

static FILE *stream;
static int file;
static char block[65536];

static void put_character(void)
{
    putc('x', stream);
}

static void print_number(void)
{
    fprintf(stream, "%d\n", file);
}

static void write_byte(void)
{
    if (pwrite(file, block, 1, 0) != 1)
        abort();
}

static void write_block(void)
{
    if (pwrite(file, block, sizeof block, 0) != sizeof block)
        abort();
}

static void open_and_close(void)
{
    close(open("raw", O_RDONLY));
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void measure(const char *name, void call(void), int count)
{
    double least_ns = 1e18;
    for (int batch = 0; batch < BATCHES; batch++) {
        double started_ns = now_ns();
        for (int i = 0; i < count; i++)
            call();
        double ns = (now_ns() - started_ns) / count;
        least_ns = ns < least_ns ? ns : least_ns;
    }
    printf("%s %f\n", name, least_ns);
}

int main(void)
{
    stream = fopen("buffered", "w");
    file = open("raw", O_WRONLY | O_CREAT, 0600);
    if (!stream || file < 0)
        return 1;
    measure("putc", put_character, 200000);
    measure("fprintf", print_number, 20000);
    measure("byte", write_byte, 2000);
    measure("block", write_block, 200);
    measure("open", open_and_close, 500);
    return 0;
}

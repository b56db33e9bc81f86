/* Closes every descriptor above 2, changes directory, and reuses the numbers for its own files.
 * Must print "ok"; a tool must not write into those files, and must leave its profile where it
 * began. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static volatile double sink;

NOINLINE void busy_work(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10;
    while (clock() < end)
        for (int i = 0; i < 500000; i++)
            sink += i * 0.5;
}

enum { FILES = 32 };

NOINLINE int culprit(void)
{
    int fds[FILES], failures = 0;
    for (long fd = 3, end = sysconf(_SC_OPEN_MAX); fd < end && fd < 65536; fd++)
        close(fd); /* HERE */
    mkdir("elsewhere", 0777);
    if (chdir("elsewhere") != 0)
        return 1;
    for (int i = 0; i < FILES; i++) {
        char name[] = "data.XXXXXX";
        fds[i] = mkstemp(name);
        unlink(name);
        failures += write(fds[i], "data", 4) != 4;
    }
    busy_work(); /* a second 0.3 s, which the profile must also hold */
    for (int i = 0; i < FILES; i++) {
        struct stat info;
        failures += fstat(fds[i], &info) != 0 || info.st_size != 4;
    }
    return failures;
}

NOINLINE int solve(void)
{
    busy_work();
    int failures = culprit();
    if (failures)
        printf("FAILED: %d checks\n", failures);
    return failures;
}

int main(void)
{
    if (solve())
        return 1;
    puts("ok");
    return 0;
}

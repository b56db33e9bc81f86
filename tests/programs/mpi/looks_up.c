/* Asks dlsym for MPI, before and after it loads the library that its argument names. As a library
 * that stands in for getppid, it needs an RTLD_NEXT that starts behind itself. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#ifdef LIBRARY
pid_t getppid(void)
{
    pid_t (*next)(void) = dlsym(RTLD_NEXT, "getppid");
    return next == getppid ? -1 : next();
}
#else
static void ask(void)
{
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY)};
    for (int i = 0; i < 6; i++) {
        int found = dlsym(handles[i / 2], i % 2 ? "PMPI_Barrier" : "MPI_Init") != NULL;
        printf("found %d, error %d\n", found, dlerror() != NULL);
    }
}

int main(int count, char **words)
{
    ask();
    if (count < 2 || !dlopen(words[1], RTLD_LAZY | RTLD_GLOBAL) || getppid() < 0)
        return 1;
    ask();
    puts("ok");
}
#endif

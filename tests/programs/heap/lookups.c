/* Libraries that patch munmap, or bring their own operator new, must not find a stand-in. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    const char *const names[] = {"mmap", "munmap", "mremap", "_Znwm", "_ZdlPvm"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        Dl_info found;
        puts(dladdr(dlsym(RTLD_DEFAULT, names[i]), &found) ? found.dli_fname : "none");
    }
    puts("done");
    return 0;
}

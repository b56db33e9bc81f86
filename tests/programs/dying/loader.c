/* Usage: loader LIBRARY WORDS. Loads a library privately, as Python does, and runs its main. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **words)
{
    void *library = dlopen(words[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        puts(dlerror());
        return 99;
    }
    int (*library_main)(int, char **) = (int (*)(int, char **))dlsym(library, "main");
    volatile int status = library_main(count - 1, words + 1);
    return status;
}

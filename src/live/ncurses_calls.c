#include "live/ncurses_calls.h"

#include <dlfcn.h>

#define QUOTED(number) #number
#define LIBRARY(major) "libncursesw.so." QUOTED(major)
#define AND_FIND(name) &&(ncurses.name = dlsym(library, #name))

struct ncurses_calls ncurses;

const char *ncurses_load(void)
{
    void *library = dlopen(LIBRARY(NCURSES_VERSION_MAJOR), RTLD_NOW);
    return library NCURSES_CALLS(AND_FIND) ? NULL
                                           : LIBRARY(NCURSES_VERSION_MAJOR) " cannot be loaded";
}

/* Whose code a module holds, judged by its file name. */
#ifndef HOOKLINE_PROFILE_MODULE_ROLE_H
#define HOOKLINE_PROFILE_MODULE_ROLE_H

#include <stdbool.h>

enum module_role {
    ROLE_NONE, /* regions and markers have no module */
    ROLE_USER,
    ROLE_SYSTEM, /* libc and the languages' runtimes */
    ROLE_MPI,
    ROLE_OPENMP,
    ROLE_HOOKLINE,
};

enum module_role module_role_of(const char *path);

/* As JSON has it. NULL for ROLE_NONE. */
const char *module_role_name(enum module_role role);

/* Whether it is a part of the C library, such as the loader. */
bool module_is_libc(const char *path);

bool module_is_loader(const char *path);

/* Functions from such a file may lie in the user's module, but are not their code. */
bool is_library_header(const char *path);

#endif

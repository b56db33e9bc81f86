/* The programs that only start others. They are never what a user wants measured. */
#ifndef HOOKLINE_LINK_PLUMBING_H
#define HOOKLINE_LINK_PLUMBING_H

#include <stdbool.h>

/* `program` is a base name. */
bool plumbing_is_launcher(const char *program);

/* Launchers, shells, and wrappers such as env and numactl. */
bool plumbing_includes(const char *program);

#endif

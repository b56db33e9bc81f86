/* Compilers move the body of an OpenMP construct into a function of its own. This finds the
 * function in which the programmer wrote it. */
#ifndef HOOKLINE_SYMBOLS_OPENMP_BODY_H
#define HOOKLINE_SYMBOLS_OPENMP_BODY_H

#include "symbols/debug_units.h"
#include "symbols/source_files.h"

enum openmp_host {
    OPENMP_NO_HOST, /* not a body, or its host is unknown */
    OPENMP_HOST,
    OPENMP_HOST_TEMPLATE, /* `host` is one of several instances that could have been meant */
};

enum openmp_host openmp_body_host(struct debug_units *units, struct source_files *files,
                                  Dwarf_Die *function, Dwarf_Die *host);

#endif

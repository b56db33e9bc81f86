/* The addresses from which a process's modules can be found, also from outside it. */
#ifndef HOOKLINE_FORMAT_LOADER_H
#define HOOKLINE_FORMAT_LOADER_H

#include <stdint.h>

struct loader_anchors {
    uint64_t rendezvous; /* the loader's struct r_debug */
    uint64_t program_headers;
    uint64_t program_header_count;
    uint64_t loader_base;
    uint64_t vdso_base;
};

#endif

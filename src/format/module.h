/* What identifies an executable or a library, so that a later rebuild is noticed. */
#ifndef HOOKLINE_FORMAT_MODULE_H
#define HOOKLINE_FORMAT_MODULE_H

#include <stdint.h>

#define MODULE_VDSO_PATH "[vdso]"

struct module_identity {
    uint8_t build_id[32];
    uint32_t build_id_bytes; /* 0 without a build ID; the next two are set only then */
    uint32_t unused;
    uint64_t file_bytes;
    uint64_t modified_ns;
};

#endif

/* What a program asked of Dr.Hook's profile file, which the keeper writes. */
#ifndef HOOKLINE_FORMAT_DRHOOK_H
#define HOOKLINE_FORMAT_DRHOOK_H

#include <limits.h>
#include <stdint.h>

/* The keywords of DR_HOOK_OPT. */
enum drhook_option {
    DRHOOK_WALL_PROFILE = 1 << 0,
    DRHOOK_CPU_PROFILE = 1 << 1,
    DRHOOK_MEMORY_PROFILE = 1 << 2,
    DRHOOK_CALLS = 1 << 3,
    DRHOOK_WALL_TIME = 1 << 4,
    DRHOOK_CPU_TIME = 1 << 5,
    DRHOOK_HEAP = 1 << 6,
    DRHOOK_STACK = 1 << 7,
    DRHOOK_RSS = 1 << 8,
    DRHOOK_PAGING = 1 << 9,
    DRHOOK_NO_PROPAGATION = 1 << 10,
    DRHOOK_CALL_PATHS = 1 << 11,
    DRHOOK_TRIM = 1 << 12,
    DRHOOK_SELF = 1 << 13,
    DRHOOK_NO_SIZES = 1 << 14,
    DRHOOK_CLUSTERS = 1 << 15,
};

struct drhook_memory {
    uint64_t heap_bytes; /* the growth of the address space since the first hook */
    uint64_t resident_bytes, peak_resident_bytes, stack_bytes, peak_virtual_bytes;
    uint64_t major_faults;
};

struct drhook_item {
    uint32_t options;
    int32_t least_millipercent; /* of the rows that are listed */
    int32_t path_depth, path_indent, path_packed;
    int32_t utc_offset_s;
    uint64_t pair_ticks; /* an estimate of what one call's hooks cost */
    struct drhook_memory memory;
    char pattern[1024];
    char start_folder[PATH_MAX];
    uint64_t peak_counted_bytes; /* of MEMPROF's blocks */
    uint64_t heap_is_watched;    /* otherwise only c_drhook_memcounter_ tells of them */
};

/* MEMPROF's figures for a region node. Peaks are of any one call. */
struct region_memory {
    uint32_t node;
    uint32_t unused;
    uint64_t peak_bytes, children_peak_bytes; /* allocated, less what was freed */
    uint64_t heap_bytes, stack_bytes;         /* the most that its hooks saw */
    uint64_t major_faults;
    int64_t told_bytes; /* the sum of what c_drhook_memcounter_ said */
    uint64_t told_allocations, told_frees;
};

#endif

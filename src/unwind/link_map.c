#include "unwind/link_map.h"

#include <link.h>

_Static_assert(offsetof(struct link, previous) == offsetof(struct link_map, l_prev),
               "struct link mirrors struct link_map");

unsigned link_map_heads(struct memory *memory, uint64_t rendezvous, uint64_t heads[LINK_NAMESPACES])
{
    unsigned count = 0;
    struct r_debug debug;
    while (count < LINK_NAMESPACES && rendezvous != 0 &&
           memory_read(memory, rendezvous, &debug, sizeof debug)) {
        heads[count++] = (uint64_t)debug.r_map;
        /* Version 2 (glibc 2.35) appends a pointer to the next namespace's structure. */
        if (debug.r_version < 2 ||
            !memory_read_word(memory, rendezvous + sizeof debug, &rendezvous))
            break;
    }
    return count;
}

bool link_map_is_shrinking(struct memory *memory, uint64_t rendezvous)
{
    struct r_debug debug = {0};
    struct range place = {rendezvous, rendezvous + sizeof debug};
    return memory_gather(memory, &place, 1, &debug) && debug.r_state == RT_DELETE;
}

/* When each lock went to a thread that had waited for it, as far as the timelines tell. */
#ifndef HOOKLINE_MERGE_HANDOVERS_H
#define HOOKLINE_MERGE_HANDOVERS_H

#include "store/image.h"

struct handover {
    uint64_t lock, ns;
    uint16_t slot;
};

typedef ARRAY(struct handover) handovers;

/* The caller frees the items. */
handovers handovers_of(const struct image *image);

/* The first after `ns`, or NULL. */
const struct handover *handovers_next(const handovers *all, uint64_t lock, uint64_t ns);

#endif

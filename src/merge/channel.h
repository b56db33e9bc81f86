/* Carries parcels between the leader of a merge and one worker: by a socket to its child, or as
 * files in the crew's folder to another rank. */
#ifndef HOOKLINE_MERGE_CHANNEL_H
#define HOOKLINE_MERGE_CHANNEL_H

#include <stdint.h>

#include "merge/parcel.h"

#define CHANNEL_PATIENT UINT64_MAX

struct channel {
    int socket;
    struct crew *crew; /* NULL for a socket */
    int rank;          /* the worker's */
    unsigned sent, received;
};

/* Both return false if the other end is lost, and the channel is then of no more use. */
bool channel_send(struct channel *channel, const struct parcel *parcel);
bool channel_receive(struct channel *channel, struct parcel *parcel, uint64_t patience_ns);

#endif

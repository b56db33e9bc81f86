/* Matches a trace's sends to its receives, and corrects clocks until none arrives too early. */
#ifndef HOOKLINE_ANALYSIS_MESSAGES_H
#define HOOKLINE_ANALYSIS_MESSAGES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "profile/schema.h"

#define NO_PARTNER UINT32_MAX

/* A send or a receive; or, without a context, several that the trace only counted. */
struct message_end {
    uint64_t ns;
    uint64_t posted_ns;
    uint64_t bytes;           /* or how many it stands for */
    int32_t sender, receiver; /* negative where it cannot be matched */
    int32_t tag;
    uint32_t channel;
    uint32_t process, context;
    uint32_t partner; /* an index; until they are matched, the order in which they were seen */
    uint16_t thread;
    bool receives, is_aligned;
};

typedef ARRAY(struct message_end) message_ends;

typedef ARRAY(struct clock_step) clock_steps;

/* Leaves only the ends that have a context, by process and time. */
void messages_match(message_ends *ends);

/* Then moves their times, and fills in `steps`, which has an item for each process. */
void messages_align(message_ends *ends, clock_steps *steps, size_t process_count);

#endif

/* What each thread did and when: from --trace, or else drawn from samples and long waits.
 * All times are nanoseconds since the run's start, on one clock for all processes. */
#ifndef HOOKLINE_PROFILE_TRACE_H
#define HOOKLINE_PROFILE_TRACE_H

#include "profile/profile.h"

enum trace_kind {
    TRACE_REGION = 0, /* its context is the region's, beneath its call site if that is known */
    TRACE_MPI = 1, /* its context is a FUNCTION_CALL, beneath its call site, beneath its region */
    TRACE_SAMPLE =
        2,          /* its context is a sampled stack; its length is the time that it stands for */
    TRACE_WAIT = 3, /* a long call of MPI, OpenMP or a lock; its context is as for TRACE_MPI */
    TRACE_KIND_COUNT
};

enum trace_event_flag {
    TRACE_UNFINISHED = 1 << 0, /* it went on when the process or its trace ended */
};

struct trace_event {
    uint64_t start_ns, end_ns;
    uint64_t bytes;   /* that an MPI call sent and received */
    uint32_t context; /* never 0 */
    uint32_t calls;   /* more than 1 for a loop of polls that found nothing; 0 for a sample */
    int32_t peer;     /* the rank of its first message or its root, or a negative PEER value */
    int32_t tag;      /* of that message, or negative */
    uint16_t thread;
    uint8_t kind, flags;
    uint32_t depth; /* how many of the thread's events it lies within */
};

/* A message leaves as the call that sends it begins, and arrives as the one that completes its
 * receive ends. */
struct trace_end {
    uint64_t ns;
    uint32_t process; /* an index in profile->processes */
    uint32_t context; /* of the call; never 0 */
    uint32_t thread;
    int32_t rank;
};

struct trace_message {
    struct trace_end sent, received; /* received.ns is never less than sent.ns */
    uint64_t bytes;
    int32_t tag;
    uint32_t unused;
};

/* Of the whole run. */
struct trace_summary {
    bool is_traced;     /* otherwise there are only TRACE_SAMPLE and TRACE_WAIT, and no messages */
    bool is_cut;        /* by --trace-limit */
    bool is_damaged;    /* a trace file is missing in part, or could not be written */
    bool lacks_threads; /* for want of memory */
    uint64_t cut_ns;    /* when the first process's trace stopped, if it is cut */
    uint64_t events, messages;
    uint64_t lost_events;        /* that found no room */
    uint64_t unmatched_messages; /* sends and receives whose other end is not in the trace */
    uint64_t started_epoch_ns;   /* time 0 */
    uint64_t end_ns;             /* of the last process */
};

struct profile_trace {
    /* By thread, then by start, the outer first. A thread's events nest or follow each other. */
    ARRAY(struct trace_event) events;
    ARRAY(struct trace_message) messages; /* those that the process sent, by time */
    uint64_t start_ns, end_ns;            /* of the process */
};

/* A row of trace_events holds each start less the one before, and each end less its start. */
static inline void trace_events_to_steps(struct trace_event *events, size_t count)
{
    while (count-- > 0) {
        events[count].end_ns -= events[count].start_ns;
        events[count].start_ns -= count ? events[count - 1].start_ns : 0;
        events[count].depth = count > 0; /* 0 marks a row's first */
    }
}

struct trace_summary profile_trace_summary(const struct profile *profile);

/* Every index in it is valid. Damage gives less, and sets `costs_damaged`. */
struct profile_trace profile_trace(struct profile *profile, const struct trace_summary *summary,
                                   const struct profile_process *process);
void profile_trace_free(struct profile_trace *trace);

#endif

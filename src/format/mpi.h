/* What is recorded of a process's MPI calls. Ranks are those of MPI_COMM_WORLD. */
#ifndef HOOKLINE_FORMAT_MPI_H
#define HOOKLINE_FORMAT_MPI_H

#include "format/span.h"

enum { PEER_NONE = -1, PEER_ANY = -2, PEER_OUTSIDE = -3 /* in another job */ };
enum { TAG_ANY = -1 /* as in the libraries */, TAG_NONE = -2 };

enum mpi_flag {
    MPI_FLAG_UNKNOWN_LIBRARY = 1 << 0, /* its calls pass through unrecorded */
    MPI_FLAG_HANDLES_DROPPED = 1 << 1, /* more requests and objects were alive than can be held */
    MPI_FLAG_PEERS_DROPPED = 1 << 2,
    MPI_FLAG_CALLS_DROPPED = 1 << 3, /* all of some thread's */
    MPI_FLAG_THREAD_MULTIPLE = 1 << 4,
};

struct mpi_item {
    int32_t world_rank, world_size;
    uint32_t flags;
    uint32_t unused;
    uint64_t ready_ticks;    /* when MPI_Init returned */
    uint64_t finalize_ticks; /* when MPI_Finalize was called, or 0 */
    uint64_t paused_at_ready, paused_at_finalize;
};

/* Where a thread is. The rest is only meaningful inside a call. */
struct mpi_position {
    uint64_t since_ticks; /* when it entered its call, or left the last; 0 before the first */
    uint32_t site;        /* 0 outside MPI */
    int32_t peer, tag;
    uint32_t sequence;
    uint64_t group;          /* of a collective call, or 0 */
    uint64_t return_address; /* in the program's code */
    uint32_t requests;       /* that it completes; the peer and tag are those of one */
    uint32_t sends;          /* to the peer, and does not receive */
};

enum mpi_object {
    OBJECT_NONE = 0,
    OBJECT_COMMUNICATOR = 1,
    OBJECT_GROUP = 2,
    OBJECT_DATATYPE = 3,
    OBJECT_REQUEST = 4,
    OBJECT_WINDOW = 5,
    OBJECT_FILE = 6,
    OBJECT_MESSAGE = 7,
    OBJECT_KIND_COUNT
};

/* Class 0 is of empty messages. Class n begins at 4^(n-1) bytes, and the last has no end. */
enum { SIZE_CLASS_COUNT = 17 };

static inline unsigned size_class_of(uint64_t bytes)
{
    unsigned class = bytes ? (65 - (unsigned)__builtin_clzll(bytes)) / 2 : 0;
    return class < SIZE_CLASS_COUNT ? class : SIZE_CLASS_COUNT - 1;
}

/* One function, called from one place in one region. Site 0 stands for no call. */
struct mpi_site {
    uint64_t calls, ticks, bytes;
    uint64_t
        span_ticks; /* of its spans, kept or not: a loop of polls is one span of its first site */
    uint64_t sizes[SIZE_CLASS_COUNT];
    uint64_t frame;
    uint32_t region;
    uint32_t object; /* the kind that it makes, besides requests */
    uint64_t live_objects, live_requests;
    char name[40];
    uint64_t idle_polls; /* in its loops of polls, those made while the thread only waited */
};

struct mpi_peer {
    int32_t rank;
    uint32_t unused;
    uint64_t sent_messages, sent_bytes, received_messages, received_bytes;
};

struct mpi_peer_item {
    struct mpi_peer all;
    struct mpi_peer paused; /* the part of that which was not measured */
};

/* The same ranks may have several items, whose counts add up. */
struct mpi_group {
    uint64_t identity;
    uint64_t collectives; /* that have returned, on any communicator of these ranks */
};

/* A rank that a call depends on, and what it has to do. */
#define PARTNER_RECEIVES (1U << 31)
#define PARTNER_RANK(partner) ((int32_t)((partner) & ~PARTNER_RECEIVES))

enum mpi_span_kind {
    SPAN_OUTSIDE = 0,  /* between calls */
    SPAN_ALONE = 1,    /* a call that depends on no other rank */
    SPAN_PARTNER = 2,  /* `target` is the partner */
    SPAN_PARTNERS = 3, /* `target` is an index in STREAM_MPI_PARTNERS: a count, then partners */
    SPAN_GROUP = 4,    /* `target` is the group of a collective call */
    SPAN_UNKNOWN = 5,
};

/* In `span`, `what` is the site and `detail` the kind. */
struct mpi_span {
    struct span span;
    uint64_t target;
    uint64_t posted_ns; /* when the last of its operations began: its start, unless it completes */
    uint64_t addressed; /* whom the thread turned to at its end or soon after, by addressed_bit */
    uint32_t sequence;  /* counts the collective calls on its communicator, from any start */
    int32_t source;     /* the one rank whose data a collective call spreads, or PEER_NONE */
    uint64_t paused_parts; /* of SPAN_PARTS */
};

enum { SPAN_PARTS = 1024 };

static inline uint64_t span_parts(uint64_t part, uint64_t whole)
{
    return part < whole ? (uint64_t)((unsigned __int128)part * SPAN_PARTS / whole)
                        : (part ? SPAN_PARTS : 0);
}

#define ADDRESSED_GROUP (1ULL << 63)

static inline uint64_t addressed_bit(int32_t rank)
{
    return 1ULL << (uint32_t)rank % 63;
}

/* A call that no rank leaves before all have entered it. Such calls show how clocks differ. */
struct mpi_meeting {
    uint64_t number; /* the same on all ranks; 0 marks a free item */
    uint64_t entered_ns, left_ns;
};

#define MEETING_INIT 1
#define MEETING_FINALIZE UINT64_MAX

#endif

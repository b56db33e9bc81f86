/* One MPI call on its way through the runtime, and the parts that record it.
 *
 * Before the call, nothing asks MPI about an argument: an invalid one must reach MPI's own error
 * handling as it is. Whatever needs valid arguments is done after the call has succeeded. */
#ifndef HOOKLINE_RUNTIME_MPI_CALL_H
#define HOOKLINE_RUNTIME_MPI_CALL_H

#include "runtime/mpi/handles.h"
#include "runtime/mpi/library.h"
#include "runtime/mpi/sites.h"
#include "runtime/mpi/spans.h"
#include "runtime/mpi/tracing.h"

enum { MOST_PARTNERS = 1024 };

struct last_call {
    const struct mpi_binding *binding;
    struct call_site caller;
    const uint64_t *outer_slot; /* of the program's return address, if a binding is in between */
    uint64_t outer_word;
    uint32_t region, site_index;
    struct mpi_site *site;
    size_t request_count;
};

/* Of one slot; only its thread writes it. */
struct mpi_thread {
    struct thread_item *item;
    struct awaited_messages *awaited;
    bool is_traced;
    struct last_call last;
    struct site_table sites;
    struct span_recorder spans;
    char *scratch; /* for copies of requests, and statuses that the program ignores */
    size_t scratch_bytes;
    uint32_t partners[MOST_PARTNERS + 1]; /* the first is left for their count */
    struct mpi_tracing tracing;
};

struct mpi_call {
    const struct mpi_call *self; /* as long as the call's frame lasts */
    const struct mpi_binding *binding;
    word *words;
    struct mpi_thread *thread;
    struct mpi_site *site;
    struct handle *object; /* its communicator, window or file, if we know that one */
    uint64_t entered_ticks, left_ticks;
    word freed;
    const word *requests; /* as they were before the call */
    size_t request_count;
    uint32_t traits;

    /* On whom it depended. */
    uint32_t partner_count;
    uint64_t group, posted_ticks, addressed;
    uint32_t sequence;
    int32_t source;
    bool unknown_partners, found_nothing;

    uint64_t own_status[MOST_STATUS_BYTES / 8];
};

static inline bool call_is_traced(const struct mpi_call *call)
{
    return __builtin_expect(call->thread->is_traced, 0);
}

static inline size_t call_position(const struct mpi_call *call, enum argument argument)
{
    return binding_position(call->binding, argument);
}

static inline bool call_has(const struct mpi_call *call, enum argument argument)
{
    return call_position(call, argument);
}

/* These give 0 for an argument that the function does not have. */
static inline word call_word(const struct mpi_call *call, enum argument argument)
{
    return call->words[call_position(call, argument)];
}

static inline int call_int(const struct mpi_call *call, enum argument argument)
{
    return (int)call_word(call, argument);
}

static inline int64_t call_count(const struct mpi_call *call, enum argument argument)
{
    return call->traits & LARGE_COUNTS ? (int64_t)call_word(call, argument)
                                       : call_int(call, argument);
}

static inline uint64_t call_bytes(const struct mpi_call *call, enum argument count,
                                  enum argument type)
{
    return library_bytes(call_count(call, count), call_word(call, type));
}

static inline word call_freed_object(const struct mpi_call *call)
{
    word place = call_word(call, ARG_FREED_OBJECT);
    return place ? object_at(call->traits & OBJECT_KIND_MASK, place) : 0;
}

static inline void call_add_partner(struct mpi_call *call, int32_t rank, uint32_t role)
{
    if (rank >= 0 && call->partner_count < MOST_PARTNERS)
        call->thread->partners[++call->partner_count] = (uint32_t)rank | role;
    else if (rank != PEER_NONE)
        call->unknown_partners = true;
}

/* threads.c. NULL if this thread's calls are not recorded. */
struct mpi_thread *mpi_thread_open(void);

/* call.c. The first sets the thread's last call and its position, but for the position's site. The
 * second is for a call that has succeeded. */
void call_begin(struct mpi_call *call, struct call_site caller);
void call_conclude(struct mpi_call *call, enum family family);

/* operations.c. Counts what is known at the start of one, and the rest at its end. */
void operation_begin(struct mpi_call *call, struct operation *operation);
void operation_end(struct mpi_call *call, const struct operation *operation, const void *status);

/* The call depends on the operation, which may be unfinished. */
void operation_await(struct mpi_call *call, const struct operation *operation);

/* Carries it out in this call, or leaves it to the call's new request. */
void operation_submit(struct mpi_call *call, struct operation *operation);

/* transfers.c, collectives.c: what a successful call has done or asked for. */
void transfers_describe_message(const struct mpi_call *call, struct operation *operation);
void transfers_describe_access(const struct mpi_call *call, struct operation *operation);
void transfers_describe_file(const struct mpi_call *call, struct operation *operation);
void collectives_describe(const struct mpi_call *call, struct operation *operation);

/* awaited.c */
void awaited_add_operation(struct awaited_messages *awaited, const struct operation *operation);
void awaited_add_transfer(const struct mpi_call *call, const struct mpi_position *position,
                          struct members *members);

/* completions.c */
void completions_prepare(struct mpi_call *call);
void completions_describe_position(const struct mpi_call *call, struct mpi_position *position);
void completions_start(struct mpi_call *call);
void completions_finish(struct mpi_call *call);
void completions_fail(struct mpi_call *call);
void completions_await_pending(struct mpi_call *call);

/* objects.c */
void objects_find(struct mpi_call *call, bool is_valid);
void objects_note_new(struct mpi_call *call, int32_t message_source);
void objects_note_freed(enum mpi_object kind, word value, uint64_t before_ticks);

/* lifetime.c. The first is for every such call, recorded or not. */
void lifetime_note(const struct mpi_function *function, const word *words);
void lifetime_start(struct mpi_call *call);
void lifetime_prepare_end(struct mpi_call *call);
void lifetime_end(struct mpi_call *call);

#endif

/* The path of every MPI call: before, the call itself, and after. */
#include <errno.h>
#include <string.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"
#include "runtime/core/thread.h"
#include "runtime/mpi/meetings.h"
#include "runtime/mpi/world.h"

enum { MOST_NESTED_STACK_BYTES = 1 << 20 };

static _Thread_local const struct mpi_call *outer_call;

static inline int forward(const struct mpi_binding *binding, const word *w)
{
    mpi_entry *real = atomic_load_explicit(&binding->real, memory_order_relaxed);
    return real(w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
}

static void warn_of_unknown_library(void)
{
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    world_set_flag(MPI_FLAG_UNKNOWN_LIBRARY);
    const char *file = mpi_library.path ? strrchr(mpi_library.path, '/') : NULL;
    char bytes[400];
    struct text text = {bytes, sizeof bytes, 0};
    text_add(&text, "unknown MPI library");
    text_add(&text, file ? " " : "");
    text_add(&text, file ? file + 1 : "");
    text_add(&text, ": its calls pass through, and are not recorded");
    process_warn_once_a_job(bytes);
}

static struct mpi_thread *open_thread(void)
{
    static atomic_int thread_count;
    if (!process_ensure_started() || !process_is_recorded() || !world_open())
        return NULL;
    if (!__atomic_load_n(&mpi_library.known, __ATOMIC_ACQUIRE)) {
        warn_of_unknown_library();
        return NULL;
    }
    struct thread *thread = thread_current ? thread_current : thread_adopt();
    if (!thread || thread->mpi)
        return thread ? thread->mpi : NULL;
    struct mpi_thread *mpi = pages_alloc(sizeof *mpi);
    if (!mpi || !sites_open(&mpi->sites, thread->slot)) {
        pages_free(mpi, sizeof *mpi);
        world_set_flag(MPI_FLAG_CALLS_DROPPED);
        return NULL;
    }
    mpi->item = thread->item;
    spans_open(&mpi->spans, thread->slot);
    if (thread_count++)
        mpi_world.threaded = true;
    return thread->mpi = mpi;
}

static __attribute__((noinline)) struct mpi_thread *open_thread_quietly(void)
{
    int saved_errno = errno;
    struct mpi_thread *thread = open_thread();
    errno = saved_errno;
    return thread;
}

/* An error handler may have left the outer call by a jump or an exception. */
static bool is_nested(const void *frame)
{
    return outer_call && (uintptr_t)outer_call - (uintptr_t)frame < MOST_NESTED_STACK_BYTES &&
           outer_call->self == outer_call;
}

static word freed_object(const struct mpi_call *call)
{
    word place = call_word(call, ARG_FREED_OBJECT);
    return place ? object_at(call->traits & OBJECT_KIND_MASK, place) : 0;
}

/* Libraries free their objects in callbacks, as when MPI_Finalize deletes attributes. */
static __attribute__((noinline)) int call_nested(const struct mpi_binding *binding, word *words)
{
    const struct mpi_call call = {
        .binding = binding, .words = words, .traits = binding->function->traits};
    word freed = freed_object(&call);
    uint64_t before_ticks = freed ? process_ticks() : 0;
    int result = forward(binding, words);
    if (freed && result == 0)
        objects_note_freed(call.traits & OBJECT_KIND_MASK, freed, before_ticks);
    return result;
}

static void describe_position(const struct mpi_call *call, struct mpi_position *position)
{
    enum family family = call->binding->function->family;
    struct members *members =
        call->object && kind_has_members(call->object->kind) ? &call->object->members : NULL;
    bool receives = call_has(call, ARG_SOURCE);
    if (receives || call_has(call, ARG_DESTINATION)) {
        position->peer =
            members_world_rank(members, call_int(call, receives ? ARG_SOURCE : ARG_DESTINATION));
        position->sends = !receives;
        if (family == FAMILY_MESSAGE)
            position->tag = call_int(call, receives ? ARG_RECEIVE_TAG : ARG_SEND_TAG);
    } else if (members && (family == FAMILY_COLLECTIVE || family == FAMILY_FINALIZE ||
                           call->traits & COLLECTIVE)) {
        position->group = members->identity;
        position->sequence = call->traits & UNNUMBERED ? 0 : members->sequence + 1;
        if (call_has(call, ARG_ROOT) && call_int(call, ARG_ROOT) >= 0)
            position->peer = members_world_rank(members, call_int(call, ARG_ROOT));
    }
}

static void prepare(struct mpi_call *call, enum family family, struct mpi_position *position)
{
    position->peer = PEER_NONE;
    position->tag = TAG_NONE;
    position->group = position->requests = 0;
    size_t status = call_position(call, ARG_STATUS);
    if (status && call->words[status] == mpi_library.interface.ignored_status)
        call->words[status] = (word)call->own_status;
    if (family == FAMILY_COMPLETION) {
        completions_prepare(call, position);
        return;
    }
    call->freed = freed_object(call);
    if (family == FAMILY_FINALIZE)
        lifetime_prepare_end(call);
    else
        objects_find(call, false);
    describe_position(call, position);
}

static bool found_nothing(const struct mpi_call *call)
{
    const int *found =
        (const int *)call_word(call, call_has(call, ARG_FLAG) ? ARG_FLAG : ARG_DONE_COUNT);
    return found && !*found;
}

static void conclude_operation(struct mpi_call *call, enum family family)
{
    if (!call->object || !call->object->members.identity)
        objects_find(call, true);
    struct operation operation = {
        .object = call->object, .destination = PEER_NONE, .source = PEER_NONE, .tag = TAG_NONE};
    if (family == FAMILY_MESSAGE)
        transfers_describe_message(call, &operation);
    else if (family == FAMILY_COLLECTIVE)
        collectives_describe(call, &operation);
    else if (family == FAMILY_ONE_SIDED)
        transfers_describe_access(call, &operation);
    else if (family == FAMILY_FILE)
        transfers_describe_file(call, &operation);
    else if (family == FAMILY_OTHER)
        operation.flags = OPERATION_UNTRACEABLE;
    if (call->found_nothing) {
        operation_await(call, &operation);
        return;
    }
    operation_submit(call, &operation);
    if (call->traits & MEETS && !call_has(call, ARG_NEW_REQUEST))
        meetings_note(call, &operation);
    if (call_has(call, ARG_NEW_OBJECT))
        objects_note_new(call, call->partner_count ? PARTNER_RANK(call->thread->partners[1])
                                                   : operation.source);
    if (call->freed)
        objects_note_freed(call->traits & OBJECT_KIND_MASK, call->freed, call->entered_ticks);
}

static void conclude(struct mpi_call *call, enum family family)
{
    call->found_nothing = call->traits & POLLS && found_nothing(call);
    if (family == FAMILY_COMPLETION) {
        if (!call->found_nothing)
            completions_finish(call);
    } else if (family == FAMILY_START) {
        completions_start(call);
    } else if (family == FAMILY_INIT) {
        lifetime_start(call);
    } else if (family == FAMILY_FINALIZE) {
        lifetime_end(call);
    } else {
        conclude_operation(call, family);
    }
}

/* A sample or the keeper may look at any moment, so the site is set last and cleared first. */
static int record(struct mpi_call *call, struct call_site caller)
{
    const struct mpi_function *function = call->binding->function;
    struct mpi_position *position = &call->thread->item->mpi;
    const struct site_entry *entry =
        sites_find(&call->thread->sites, function, call->thread->item->region, &caller);
    uint32_t site_index = entry->index;
    call->site = entry->site;
    call->site->calls++;
    position->site = 0;
    prepare(call, function->family, position);
    position->return_address = caller.return_address;
    position->since_ticks = call->entered_ticks = process_ticks();
    __atomic_store_n(&position->site, site_index, __ATOMIC_RELEASE);
    spans_enter(call, site_index);

    int result = forward(call->binding, call->words);

    /* An error handler may have forked, and the child has no arena. */
    if (!thread_current || thread_current->mpi != call->thread)
        return result;
    position->since_ticks = call->left_ticks = process_ticks();
    call->site->ticks += call->left_ticks - call->entered_ticks;
    if (result == 0)
        conclude(call, function->family);
    else
        completions_fail(call);
    spans_leave(call);
    __atomic_store_n(&position->site, 0, __ATOMIC_RELEASE);
    return result;
}

EXPORT int hookline_internal_mpi_call(const struct mpi_binding *binding, word *words,
                                      const struct call_site *caller)
{
    const struct mpi_function *function = binding->function;
    if (function->family >= FAMILY_INIT)
        lifetime_note(function, words);
    struct mpi_thread *thread = thread_current ? thread_current->mpi : NULL;
    if (function->family == FAMILY_ABORT || (!thread && !(thread = open_thread_quietly())))
        return forward(binding, words);
    if (is_nested(words))
        return call_nested(binding, words);

    /* Set one by one: clearing all of it would be a call, and a fifth of our cost. */
    struct mpi_call call;
    call.self = &call;
    call.binding = binding;
    call.words = words;
    call.thread = thread;
    call.traits = function->traits;
    call.object = NULL;
    call.freed = call.request_count = call.partner_count = 0;
    call.group = call.posted_ticks = call.addressed = 0;
    call.unknown_partners = call.found_nothing = false;
    outer_call = &call;
    int result = record(&call, *caller);
    outer_call = NULL;
    return result;
}

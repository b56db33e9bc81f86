/* Calls that start, wait for or test requests. */
#include "runtime/core/process.h"
#include "runtime/mpi/call.h"

enum { MOST_REQUESTS = 1 << 20 };

static char *scratch_of(struct mpi_thread *thread, size_t bytes)
{
    if (bytes > thread->scratch_bytes) {
        pages_free(thread->scratch, thread->scratch_bytes);
        thread->scratch = pages_alloc(2 * bytes);
        thread->scratch_bytes = thread->scratch ? 2 * bytes : 0;
    }
    return thread->scratch;
}

static size_t count_requests(const struct mpi_call *call)
{
    int count = call_has(call, ARG_COUNT) ? call_int(call, ARG_COUNT) : 1;
    return call_word(call, ARG_REQUESTS) && count > 0 && count <= MOST_REQUESTS ? (size_t)count : 0;
}

static struct operation *active_operation(word value)
{
    struct handle *request = handles_find(OBJECT_REQUEST, value);
    return request && request->operation.flags & OPERATION_ACTIVE ? &request->operation : NULL;
}

/* Of several, a receive is the likeliest to be still pending. */
void completions_describe_position(const struct mpi_call *call, struct mpi_position *position)
{
    struct awaited_messages *awaited = call->thread->awaited;
    bool found_receive = false;
    awaited->incomplete = call->request_count > MOST_AWAITED_MESSAGES;
    for (size_t i = 0; i < call->request_count && i < MOST_AWAITED_MESSAGES; i++) {
        const struct operation *operation = active_operation(call->requests[i]);
        if (!operation)
            continue;
        awaited_add_operation(awaited, operation);
        bool receives = operation->flags & OPERATION_RECEIVES;
        if (operation->flags & OPERATION_COLLECTIVE && operation->object) {
            position->group = operation->object->members.identity;
            position->sequence = operation->sequence;
        } else if (!found_receive && (receives || (operation->flags & OPERATION_SENDS &&
                                                   position->peer == PEER_NONE))) {
            position->peer = receives ? operation->source : operation->destination;
            position->tag = operation->tag;
            position->sends = !receives;
            found_receive = receives;
        }
    }
}

/* MPI overwrites the handles of the requests that it completes. */
void completions_prepare(struct mpi_call *call)
{
    size_t count = count_requests(call);
    word *copies = (word *)scratch_of(call->thread,
                                      count * (sizeof(word) + mpi_library.interface.status_bytes));
    if (!copies || !count)
        return;
    word requests = call_word(call, ARG_REQUESTS);
    for (size_t i = 0; i < count; i++)
        copies[i] = call->traits & ONLY_LOOKS ? handle_in(requests) : handle_at(requests, i);
    call->requests = copies;
    call->request_count = count;
    size_t statuses = call_position(call, ARG_STATUSES);
    if (statuses && call->words[statuses] == mpi_library.interface.ignored_status)
        call->words[statuses] = (word)(copies + count);
}

void completions_start(struct mpi_call *call)
{
    for (size_t i = 0, count = count_requests(call); i < count; i++) {
        struct handle *request =
            handles_find(OBJECT_REQUEST, handle_at(call_word(call, ARG_REQUESTS), i));
        if (request)
            operation_begin(call, &request->operation);
    }
}

static void complete(struct mpi_call *call, size_t index, const void *status)
{
    struct handle *request =
        index < call->request_count
            ? handles_take(OBJECT_REQUEST, call->requests[index], call->entered_ticks, true)
            : NULL;
    if (!request)
        return;
    if (request->operation.flags & OPERATION_ACTIVE)
        operation_end(call, &request->operation, status);
    request->operation.flags &= ~(uint32_t)OPERATION_ACTIVE;
    if (!(request->operation.flags & OPERATION_PERSISTENT))
        handles_release(request);
}

void completions_await_pending(struct mpi_call *call)
{
    for (size_t i = 0; i < call->request_count; i++) {
        const struct operation *operation = active_operation(call->requests[i]);
        if (operation)
            operation_await(call, operation);
    }
}

void completions_finish(struct mpi_call *call)
{
    const char *statuses = (const char *)call_word(call, ARG_STATUSES);
    const int *indices = (const int *)call_word(call, ARG_INDICES);
    if (!call->request_count)
        return;
    if (call->traits & ONLY_LOOKS) {
        completions_await_pending(call);
    } else if (!statuses) {
        const int *index = (const int *)call_word(call, ARG_INDEX);
        complete(call, index ? (size_t)*index : 0, (const void *)call_word(call, ARG_STATUS));
    } else {
        int count =
            indices ? *(const int *)call_word(call, ARG_DONE_COUNT) : (int)call->request_count;
        for (int i = 0; i < count; i++)
            complete(call, (size_t)(indices ? indices[i] : i),
                     statuses + (size_t)i * mpi_library.interface.status_bytes);
    }
}

/* After an error, the requests whose handles have changed are gone. */
void completions_fail(struct mpi_call *call)
{
    for (size_t i = 0; i < call->request_count && !(call->traits & ONLY_LOOKS); i++)
        if (handle_at(call_word(call, ARG_REQUESTS), i) != call->requests[i])
            objects_note_freed(OBJECT_REQUEST, call->requests[i], call->entered_ticks);
}

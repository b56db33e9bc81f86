/* What is done before and after a call, for each family of functions. */
#include "runtime/mpi/call.h"

#include "runtime/mpi/meetings.h"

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
        if (family == FAMILY_MESSAGE) {
            position->tag = call_int(call, receives ? ARG_RECEIVE_TAG : ARG_SEND_TAG);
            awaited_add_transfer(call, position, members);
        }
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
    position->group = 0;
    call->thread->awaited->count = call->thread->awaited->incomplete = 0;
    position->requests = (uint32_t)call->request_count;
    if (family == FAMILY_COMPLETION) {
        completions_describe_position(call, position);
        return;
    }
    call->freed = call_freed_object(call);
    if (family == FAMILY_FINALIZE)
        lifetime_prepare_end(call);
    else
        objects_find(call, false);
    describe_position(call, position);
}

void call_begin(struct mpi_call *call, struct call_site caller)
{
    struct mpi_thread *thread = call->thread;
    struct last_call *last = &thread->last;
    *last = (struct last_call){
        .binding = call->binding, .caller = caller, .region = thread->item->region};
    const struct site_entry *entry = sites_find(&thread->sites, call->binding->function,
                                                last->region, &caller, &last->outer_slot);
    last->outer_word = last->outer_slot ? *last->outer_slot : 0;
    last->site = entry->site;
    last->site_index = entry->index;
    thread->item->mpi.site = 0;
    thread->item->mpi.return_address = caller.return_address;
    prepare(call, call->binding->function->family, &thread->item->mpi);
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

void call_conclude(struct mpi_call *call, enum family family)
{
    if (family == FAMILY_COMPLETION && call->found_nothing)
        completions_await_pending(call);
    else if (family == FAMILY_COMPLETION)
        completions_finish(call);
    else if (family == FAMILY_START)
        completions_start(call);
    else if (family == FAMILY_INIT)
        lifetime_start(call);
    else if (family == FAMILY_FINALIZE)
        lifetime_end(call);
    else
        conclude_operation(call, family);
}

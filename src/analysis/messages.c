#include "analysis/messages.h"

#include "base/alloc.h"

static int compare_channels(const struct message_end *a, const struct message_end *b)
{
    return a->sender != b->sender       ? COMPARE(a->sender, b->sender)
           : a->receiver != b->receiver ? COMPARE(a->receiver, b->receiver)
           : a->channel != b->channel   ? COMPARE(a->channel, b->channel)
                                        : COMPARE(a->tag, b->tag);
}

static int by_channel(const void *first, const void *second)
{
    const struct message_end *a = first, *b = second;
    int order = compare_channels(a, b);
    return order                          ? order
           : a->receives != b->receives   ? COMPARE(a->receives, b->receives)
           : a->posted_ns != b->posted_ns ? COMPARE(a->posted_ns, b->posted_ns)
                                          : COMPARE(a->partner, b->partner);
}

/* At equal times a receive comes first, since the step that it causes moves a send too. */
static int by_process_and_time(const void *first, const void *second)
{
    const struct message_end *a = first, *b = second;
    return a->process != b->process ? COMPARE(a->process, b->process)
           : a->ns != b->ns         ? COMPARE(a->ns, b->ns)
                                    : COMPARE(b->receives, a->receives);
}

static uint64_t count_of(const struct message_end *end)
{
    return end->context ? 1 : end->bytes;
}

/* MPI's messages do not overtake each other, so the nth send meets the nth receive that was posted.
 * Both get the same number. */
static void match_channel(struct message_end *send, const struct message_end *after,
                          uint32_t *pair_count)
{
    struct message_end *receive = send;
    while (receive < after && !receive->receives)
        receive++;
    const struct message_end *first_receive = receive;
    for (uint64_t sent = 0, received = 0; send < first_receive && receive < after;) {
        if (sent == received && send->context && receive->context && send->bytes <= receive->bytes)
            send->partner = receive->partner = (*pair_count)++;
        if (sent + count_of(send) <= received + count_of(receive))
            sent += count_of(send++);
        else
            received += count_of(receive++);
    }
}

static void link_pairs(message_ends *ends, uint32_t pair_count)
{
    uint32_t *earlier = alloc_zeroed(pair_count, sizeof *earlier); /* its index plus 1 */
    for (uint32_t i = 0; i < ends->count; i++) {
        uint32_t pair = ends->items[i].partner;
        if (pair != NO_PARTNER && earlier[pair]) {
            ends->items[i].partner = earlier[pair] - 1;
            ends->items[earlier[pair] - 1].partner = i;
        } else if (pair != NO_PARTNER) {
            earlier[pair] = i + 1;
        }
    }
    free(earlier);
}

void messages_match(message_ends *ends)
{
    ARRAY_SORT(ends, by_channel);
    ARRAY_EACH (end, ends)
        end->partner = NO_PARTNER;
    uint32_t pair_count = 0;
    for (size_t first = 0, after = 0; first < ends->count; first = after) {
        while (after < ends->count && !compare_channels(&ends->items[first], &ends->items[after]))
            after++;
        if (ends->items[first].sender >= 0 && ends->items[first].receiver >= 0)
            match_channel(&ends->items[first], ends->items + after, &pair_count);
    }
    size_t kept = 0;
    ARRAY_EACH (end, ends)
        if (end->context)
            ends->items[kept++] = *end;
    ends->count = kept;
    ARRAY_SORT(ends, by_process_and_time);
    link_pairs(ends, pair_count);
}

struct replayed_process {
    size_t next; /* its first end that is not aligned */
    uint64_t shift_ns;
    bool is_waiting;
};

struct replay {
    message_ends *ends;
    clock_steps *steps;
    struct replayed_process *processes;
    ARRAY(uint32_t) goals; /* each end is needed for the one before it */
};

static void align_end(struct replay *replay, struct message_end *end,
                      const struct message_end *send)
{
    struct replayed_process *process = &replay->processes[end->process];
    if (send && send->ns > end->ns + process->shift_ns) {
        process->shift_ns = send->ns - end->ns;
        ARRAY_PUSH(&replay->steps[end->process], (struct clock_step){end->ns, process->shift_ns});
    }
    end->ns += process->shift_ns;
    end->is_aligned = true;
    process->next++;
}

static void advance(struct replay *replay)
{
    struct message_end *ends = replay->ends->items;
    const struct message_end *goal = &ends[replay->goals.items[replay->goals.count - 1]];
    struct replayed_process *process = &replay->processes[goal->process];
    process->is_waiting = !goal->is_aligned;
    if (goal->is_aligned) {
        replay->goals.count--;
        return;
    }
    struct message_end *end = &ends[process->next];
    struct message_end *send =
        end->receives && end->partner != NO_PARTNER ? &ends[end->partner] : NULL;
    if (!send || send->is_aligned)
        align_end(replay, end, send);
    else if (replay->processes[send->process].is_waiting)
        end->partner = send->partner =
            NO_PARTNER; /* no run can have a cycle, so it is mismatched */
    else
        ARRAY_PUSH(&replay->goals, end->partner);
}

/* Replays the run in the order of cause and effect. A clock is only ever put forward, and only as
 * far as a message proves it late, which also follows clocks that drift. */
void messages_align(message_ends *ends, clock_steps *steps, size_t process_count)
{
    struct replay replay = {
        ends, steps, alloc_zeroed(process_count, sizeof *replay.processes), {0}};
    for (size_t i = ends->count; i-- > 0;)
        replay.processes[ends->items[i].process].next = i;
    for (uint32_t i = 0; i < ends->count; i++) {
        ARRAY_PUSH(&replay.goals, i);
        while (replay.goals.count)
            advance(&replay);
    }
    free(replay.goals.items);
    free(replay.processes);
}

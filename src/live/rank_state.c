#include "live/rank_state.h"

#include <string.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "views/traceback.h"

/* A call that has lasted this long says more than a stack, which may be older. */
#define SETTLED_CALL_NS (200 * NS_PER_MS)

static const struct thread_item *thread_in(const struct image *image, uint32_t slot)
{
    const struct thread_item *thread = image_item(&image->slots.items[slot], STREAM_THREAD, 0);
    return thread && thread->tid ? thread : NULL;
}

static bool is_blocked(const struct thread_item *thread)
{
    return thread->last_blocked_ticks > thread->last_sample_ticks;
}

static bool is_on_cpu(const struct image *image, const struct thread_item *thread)
{
    uint64_t unsampled_ns = image_ns(image, image_ticks_since(image, thread->last_sample_ticks));
    return !is_blocked(thread) && unsampled_ns < NS_PER_S + 2 * image->info.sample_period_ns;
}

static bool computes(const struct image *image, const struct thread_item *thread)
{
    return is_on_cpu(image, thread) && !thread->sync.waiting && !thread->sync.released_ticks;
}

/* The main thread, unless it only waits while another is at work. */
static uint32_t telling_slot(const struct image *image, const thread_numbers *threads)
{
    uint32_t first = NO_SLOT;
    for (uint32_t slot = 0; slot < threads->count; slot++) {
        const struct thread_item *thread = thread_in(image, slot);
        if (!thread)
            continue;
        if (thread->mpi.site || (threads->items[slot].working && computes(image, thread)))
            return slot;
        first = first == NO_SLOT ? slot : first;
    }
    return first;
}

static const char *innermost_function(const json_t *place)
{
    const char *name = row_text(json_array_get(json_object_get(place, "stack"), 0), "function");
    return name ? name : "";
}

static void label_running(struct rank_state *state, const struct image *image,
                          const struct thread_item *thread, const json_t *place)
{
    const char *call = row_text(json_object_get(place, "mpi_call"), "name");
    if (call)
        state->call_ns = image_ns(image, image_ticks_since(image, thread->mpi.since_ticks));
    if (state->call_ns < SETTLED_CALL_NS)
        call = strncmp(innermost_function(place), "MPI_", 4) ? NULL : innermost_function(place);
    state->kind = !call && computes(image, thread) ? STATE_WORKING : STATE_WAITING;
    state->label = alloc_text(call                           ? call
                              : state->kind == STATE_WORKING ? "computing"
                              : thread->sync.waiting         ? sync_name(thread->sync.waiting)
                              : is_blocked(thread)           ? "blocked"
                                                             : "off CPU");
}

static void set_place(struct rank_state *state, json_t *place)
{
    json_t *regions = json_object_get(place, "regions"), *stack = json_object_get(place, "stack");
    const char *region = json_string_value(json_array_get(regions, json_array_size(regions) - 1));
    state->region = alloc_text(region ? region : "");
    if (strcmp(innermost_function(place), state->label) == 0)
        json_array_remove(stack, 0);
    char *where = traceback_place(place);
    state->where = where ? where : alloc_text("");
    state->partner =
        traceback_mpi_partner(where && state->call_ns >= SETTLED_CALL_NS ? place : NULL);
}

struct rank_state rank_state_of(struct ending_reader *reader, const struct image *image)
{
    struct rank_state state = {0};
    thread_numbers threads = {0};
    thread_numbers_add(&threads, image);
    ARRAY_EACH (thread, &threads)
        state.thread_count += thread->working;
    uint32_t slot = telling_slot(image, &threads);
    json_t *place = NULL;
    if (image->info.state != PROCESS_RUNNING) {
        place = ending_describe(reader, image, &threads);
        state.kind = ending_blame(image) == BLAME_NONE ? STATE_ENDED : STATE_FAILED;
        state.label = alloc_text(row_text(place, "label") ? row_text(place, "label") : "ended");
    } else if (image->info.held || image->info.is_stopped) {
        place = slot == NO_SLOT ? NULL : ending_describe_thread(reader, image, slot);
        state.kind = STATE_WAITING;
        state.label = alloc_text(image->info.held ? "held" : "stopped");
    } else if (slot == NO_SLOT) {
        state.label = alloc_text("starting");
    } else {
        place = ending_describe_thread(reader, image, slot);
        label_running(&state, image, thread_in(image, slot), place);
    }
    set_place(&state, place);
    json_decref(place);
    free(threads.items);
    return state;
}

void rank_state_free(struct rank_state *state)
{
    free(state->label);
    free(state->region);
    free(state->where);
    free(state->partner);
    *state = (struct rank_state){0};
}

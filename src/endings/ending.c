#include "endings/ending.h"

#include <string.h>

#include "endings/cause.h"
#include "endings/stacks.h"
#include "format/frame.h"

struct describing {
    struct ending_reader *reader;
    const struct image *image;
    const thread_numbers *threads;
    struct facts facts;
    enum blame blame;
};

/* Where one thread was: at the ending itself, or when it was last sampled. */
struct whereabouts {
    struct last_stack stack;
    const struct image_owner *modules;
    bool exact;
    uint64_t age_ns;
};

void ending_reader_free(struct ending_reader *reader)
{
    shelf_free(&reader->shelf);
    json_decref(reader->source_lines);
    reader->source_lines = NULL;
}

enum blame ending_blame(const struct image *image)
{
    struct facts facts;
    facts_gather(&facts, image, STREAM_ENDING);
    return facts_blame(&facts);
}

static const struct thread_item *live_thread(const struct image *image, uint32_t slot)
{
    const struct thread_item *item =
        slot < image->slots.count ? image_item(&image->slots.items[slot], STREAM_THREAD, 0) : NULL;
    return item && item->tid ? item : NULL;
}

static void add_sampled_frames(struct last_stack *stack, const struct image_owner *slot,
                               enum stream_kind kind, uint32_t leaf)
{
    const struct sample_node *node;
    for (uint32_t at = leaf; (node = image_item(slot, kind, at)) && node->parent < at &&
                             frame_module(node->frame) != FRAME_MODULE_REGION;
         at = node->parent) {
        if (frame_module(node->frame) == FRAME_MODULE_WAIT)
            continue;
        if (stack->depth && stack->frames[stack->depth - 1].frame == node->frame)
            stack->frames[stack->depth - 1].repeats++;
        else if (stack->depth < LAST_STACK_DEPTH)
            stack->frames[stack->depth++] = (struct last_frame){node->frame, 1};
        else
            stack->frames[stack->depth - 1].frame = frame_marker(MARKER_CUT_STACK);
    }
}

static void locate(struct whereabouts *where, const struct describing *describing, uint32_t slot)
{
    const struct image *image = describing->image;
    const struct last_stack *exact =
        describing->facts.has_stack ? &describing->facts.ending.stack : NULL;
    for (size_t i = 0; exact && exact->slot != slot; i++)
        exact = image_item(&image->process, STREAM_LAST_STACKS, i);
    *where =
        (struct whereabouts){{.slot = slot, .starter_slot = NO_SLOT}, &image->process, exact, 0};
    const struct thread_item *thread = live_thread(image, slot);
    if (exact) {
        where->stack = *exact;
    } else if (thread) {
        bool blocked = thread->last_blocked_ticks > thread->last_sample_ticks;
        uint64_t ticks = blocked ? thread->last_blocked_ticks : thread->last_sample_ticks;
        where->modules = blocked ? &image->keeper : &image->process;
        where->age_ns = image_ns(image, image->info.seen.ticks - ticks);
        if (ticks >= thread->started_ticks) /* else it is of an earlier thread in the slot */
            add_sampled_frames(&where->stack, &image->slots.items[slot],
                               blocked ? STREAM_BLOCKED : STREAM_SAMPLES,
                               blocked ? thread->last_blocked : thread->last_sample);
    }
}

static int earliest_first(const void *first, const void *second)
{
    return COMPARE(((const struct region_name *)first)->opened_ticks,
                   ((const struct region_name *)second)->opened_ticks);
}

static void add_open_regions(json_t *regions, const struct image *image, uint32_t slot,
                             uint64_t before_ticks)
{
    ARRAY(struct region_name) open = {0};
    const struct image_owner *owner = slot < image->slots.count ? &image->slots.items[slot] : NULL;
    const struct region_name *name;
    for (size_t i = 0; owner && (name = image_item(owner, STREAM_REGION_NAMES, i)); i++)
        if (name->open_calls && name->opened_ticks <= before_ticks && image_text(owner, name->text))
            ARRAY_PUSH(&open, *name);
    ARRAY_SORT(&open, earliest_first);
    ARRAY_EACH (each, &open)
        json_array_append_new(regions, json_from_text(image_text(owner, each->text)));
    free(open.items);
}

/* A worker is also inside the regions that were open where its parallel region began. */
static json_t *open_regions(const struct image *image, const struct last_stack *stack)
{
    json_t *regions = json_array();
    add_open_regions(regions, image, stack->starter_slot, stack->starter_ticks);
    add_open_regions(regions, image, stack->slot, UINT64_MAX);
    return regions;
}

/* An overflow faults in a function's first instructions, which say less than its recursive call. */
static void fold_fault_into_recursion(json_t *stack)
{
    const json_t *fault = json_array_get(stack, 0), *call = json_array_get(stack, 1);
    if (call && row_number(fault, "repeats") == 1 && row_number(call, "repeats") > 1 &&
        row_text_is(call, "function", row_text(fault, "function")))
        json_array_remove(stack, 0);
}

static void set_thread_number(json_t *row, const struct describing *describing, uint32_t slot)
{
    bool known = slot < describing->threads->count;
    row_set_count_if(row, "thread", known, known ? describing->threads->items[slot].number : 0);
}

static json_t *describe_peer_or_tag(int32_t value, int32_t any)
{
    return value >= 0 ? json_integer(value) : value == any ? json_string("any") : json_null();
}

static json_t *mpi_call_of(const struct image *image, uint32_t slot)
{
    const struct thread_item *thread = live_thread(image, slot);
    if (!thread || !thread->mpi.site)
        return json_null();
    const struct mpi_position *position = &thread->mpi;
    return json_pack("{so so so sI}", "name",
                     json_from_text(image_mpi_name(&image->slots.items[slot], position->site).text),
                     "peer", describe_peer_or_tag(position->peer, PEER_ANY), "tag",
                     describe_peer_or_tag(position->tag, TAG_ANY), "requests",
                     (json_int_t)position->requests);
}

static void describe_place(json_t *row, const struct describing *describing,
                           const struct whereabouts *where, json_t *stack)
{
    if (describing->blame != BLAME_NONE)
        stack_add_source(describing->reader, stack);
    json_object_set_new(row, "stack", stack);
    json_object_set_new(row, "regions", open_regions(describing->image, &where->stack));
    json_object_set_new(row, "mpi_call", mpi_call_of(describing->image, where->stack.slot));
    json_object_set_new(row, "sampled", json_boolean(!where->exact));
}

static void set_sample_age(json_t *row, const struct whereabouts *where)
{
    json_object_set_new(
        row, "sample_age_s",
        where->exact || !where->stack.depth ? json_null() : json_real((double)where->age_ns / 1e9));
}

static json_t *describe_thread(const struct describing *describing, uint32_t slot,
                               struct whereabouts *where)
{
    locate(where, describing, slot);
    json_t *frames =
               stack_name(describing->reader, describing->image, where->modules, &where->stack),
           *place = json_object();
    describe_place(place, describing, where, stack_trim(frames, false));
    json_decref(frames);
    return place;
}

static bool agree_in(const json_t *first, const json_t *second, const char *key)
{
    return json_equal(json_object_get(first, key), json_object_get(second, key));
}

/* Threads that were in the same place share an entry. Those in no code of the user's have none. */
static void add_other_thread(json_t *others, const struct describing *describing, uint32_t slot)
{
    struct whereabouts where;
    json_t *place = describe_thread(describing, slot, &where);
    json_t *entry = NULL;
    JSON_EACH (other, others)
        if (agree_in(other, place, "stack") && agree_in(other, place, "regions") &&
            agree_in(other, place, "mpi_call"))
            entry = other;
    if (!entry && json_array_size(json_object_get(place, "stack"))) {
        json_object_set_new(entry = place, "threads", json_array());
        json_array_append(others, entry);
    }
    json_array_append_new(json_object_get(entry, "threads"),
                          json_integer(describing->threads->items[slot].number));
    json_decref(place);
}

/* A signal to the whole process may land on any thread. Then, and where no thread told of the
 * ending, the main one stands for the process, if it is still there. */
static uint32_t leading_slot(const struct describing *describing)
{
    const struct ending_item *item = &describing->facts.ending;
    bool to_process = item->kind == ENDING_SIGNAL &&
                      (item->signal_code == SI_USER || item->signal_code == SI_TIMER ||
                       (item->signal_code == SI_KERNEL && !ending_is_crash(item)));
    if (describing->facts.has_stack && (!to_process || item->flags & ENDING_OWN_SIGNAL))
        return item->stack.slot;
    for (uint32_t slot = 0; slot < describing->image->slots.count; slot++)
        if (live_thread(describing->image, slot) &&
            describing->image->info.state != PROCESS_REPLACED)
            return slot;
    return NO_SLOT;
}

static void describe_leading_thread(json_t *ending, const struct describing *describing,
                                    uint32_t slot)
{
    const struct ending_item *item = &describing->facts.ending;
    struct whereabouts where;
    locate(&where, describing, slot);
    json_t *frames = stack_name(describing->reader, describing->image, where.modules, &where.stack);
    if (describing->blame != BLAME_NONE && cause_needs_source(frames))
        stack_add_source(describing->reader, frames);
    cause_explain(ending, &describing->facts, frames);
    bool fault = ending_is_crash(item) && item->signal_code > 0;
    json_t *stack = stack_trim(frames, fault);
    if (item->flags & ENDING_STACK_OVERFLOW)
        fold_fault_into_recursion(stack);
    describe_place(ending, describing, &where, stack);
    set_thread_number(ending, describing, slot);
    set_sample_age(ending, &where);
    json_decref(frames);
}

static json_t *describe(struct describing *describing, enum stream_kind kind)
{
    const struct process_info *info = &describing->image->info;
    const struct ending_item *item = &describing->facts.ending;
    facts_gather(&describing->facts, describing->image, kind);
    describing->blame = facts_blame(&describing->facts);
    json_t *ending = json_object(), *others = json_array();
    uint32_t leading = leading_slot(describing);
    describe_leading_thread(ending, describing, leading);
    if (describing->blame == BLAME_LEFT_EARLY)
        row_set_text(ending, "label", "exit 0 without MPI_Finalize");
    row_set_count_if(ending, "signal", item->signal, (uint64_t)item->signal);
    row_set_count_if(ending, "exit_code", process_exit_code_is_known(info),
                     (uint64_t)info->exit_code);
    row_set_count_if(ending, "resident_bytes", info->resident_bytes && !describing->facts.has_stack,
                     info->resident_bytes);
    row_set_count(ending, "epoch_ns", item->epoch_ns);
    row_set_count(ending, "blame", describing->blame);
    bool all_threads =
        kind == STREAM_ENDING && describing->blame != BLAME_NONE && leading != NO_SLOT;
    for (uint32_t slot = 0; all_threads && slot < describing->threads->count; slot++)
        if (slot != leading && live_thread(describing->image, slot))
            add_other_thread(others, describing, slot);
    json_object_set_new(ending, "other_threads", others);
    return ending;
}

json_t *ending_describe(struct ending_reader *reader, const struct image *image,
                        const thread_numbers *threads)
{
    return describe(&(struct describing){.reader = reader, .image = image, .threads = threads},
                    STREAM_ENDING);
}

json_t *ending_describe_request(struct ending_reader *reader, const struct image *image,
                                const thread_numbers *threads)
{
    if (!image_item(&image->process, STREAM_TRACEBACK, 0))
        return NULL;
    return describe(&(struct describing){.reader = reader, .image = image, .threads = threads},
                    STREAM_TRACEBACK);
}

json_t *ending_describe_thread(struct ending_reader *reader, const struct image *image,
                               uint32_t slot)
{
    if (!live_thread(image, slot))
        return NULL;
    struct describing describing = {.reader = reader, .image = image};
    facts_gather(&describing.facts, image, STREAM_ENDING);
    describing.blame = facts_blame(&describing.facts);
    struct whereabouts where;
    json_t *place = describe_thread(&describing, slot, &where);
    set_sample_age(place, &where);
    return place;
}

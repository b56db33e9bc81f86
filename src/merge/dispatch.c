/* The workers take turns. Each is heard in the order in which it was given its batch, so contexts
 * are joined and rows are written in the order of the processes. */
#include "merge/dispatch.h"

#include "base/alloc.h"
#include "base/progress.h"
#include "merge/posts.h"
#include "merge/process_rows.h"

enum { MOST_IN_A_BATCH = 64, FEWEST_TURNS = 4 };

struct assignment {
    const struct cast_member *members;
    size_t count;
    bool *is_readable; /* once it is read */
};

struct turn {
    struct assignment reading, writing;
};

struct dispatch {
    struct gathering *gathering;
    const struct cast *cast;
    struct posts posts;
    struct order_head head;
    size_t batch_limit, next_member;
};

static void gather(struct gathering *gathering, struct digest *digest,
                   const struct cast_member *member)
{
    digest_gather(gathering, digest, member->rank, member->leading->file->header.node);
}

static void show_progress(const struct dispatch *dispatch)
{
    progress_show("merging processes", dispatch->gathering->process_count,
                  dispatch->cast->members.count);
}

static void work_alone(const struct dispatch *dispatch)
{
    struct gathering *gathering = dispatch->gathering;
    const struct reading reading = {gathering->contexts, &gathering->endings.reader,
                                    &gathering->trace, dispatch->head.span_limit};
    ARRAY_EACH (member, &dispatch->cast->members) {
        show_progress(dispatch);
        struct read_process process;
        if (read_process(&process, member, &reading)) {
            process_rows_write(&process, &gathering->trace);
            gather(gathering, &process.digest, member);
        } else {
            trace_rows_skip_process(&gathering->trace);
        }
        read_process_free(&process);
    }
}

/* `numbers` are for the batch that the worker has read, which it is now to write. */
static void give_order(struct dispatch *dispatch, struct post *post, struct turn *turn,
                       struct renumbering *numbers)
{
    bool is_spared = post->is_lost && dispatch->posts.lost_count < dispatch->posts.count;
    turn->writing = turn->reading;
    turn->reading =
        (struct assignment){.members = dispatch->cast->members.items + dispatch->next_member,
                            .count = batch_size(dispatch->cast, dispatch->next_member,
                                                is_spared ? 0 : dispatch->batch_limit)};
    dispatch->next_member += turn->reading.count;
    if (!turn->reading.count && !turn->writing.count)
        return;
    struct parcel order = {0};
    PARCEL_VALUE(&order, dispatch->head);
    renumbering_pass(numbers, &order);
    batch_pack(turn->reading.members, turn->reading.count, &order);
    posts_order(&dispatch->posts, post, order);
    for (size_t i = 0; i < turn->writing.count; i++)
        dispatch->head.first_id += turn->writing.is_readable[i];
}

/* Loading an image notes its damage in the leader's own list of records. */
static void note_damage(struct assignment batch)
{
    for (const struct cast_member *member = batch.members; member < batch.members + batch.count;
         member++)
        for (size_t i = 0; i < member->image_count; i++) {
            struct image image;
            if (record_load(&member->images[i], &image))
                image_free(&image);
        }
}

static void take_rows(struct gathering *gathering, struct assignment batch, struct parcel *answer)
{
    for (size_t i = 0; i < batch.count; i++) {
        if (!batch.is_readable[i])
            continue;
        struct digest digest;
        digest_pass(&digest, answer);
        gather(gathering, &digest, &batch.members[i]);
    }
    database_unspool(gathering->database, answer);
}

/* The worker has its next order before the leader turns to its rows. */
static void take_turn(struct dispatch *dispatch, struct post *post, struct turn *turn)
{
    struct batch_report report = {0};
    struct parcel answer = {0};
    struct assignment written = turn->writing;
    struct gathering *gathering = dispatch->gathering;
    if (!posts_await(&dispatch->posts, post, &report, &answer) && !gathering->database->problem)
        gathering->database->problem = alloc_text("its records changed meanwhile; try again");
    if (report.met_damage)
        note_damage(turn->reading);
    turn->reading.is_readable = report.is_readable.items;
    struct renumbering numbers = context_join(gathering->contexts, &answer);
    give_order(dispatch, post, turn, &numbers);
    renumbering_free(&numbers);
    if (!gathering->database->problem)
        take_rows(gathering, written, &answer);
    free(written.is_readable);
    parcel_free(&answer);
}

static void lead_workers(struct dispatch *dispatch)
{
    size_t count = dispatch->posts.count;
    size_t even_share = dispatch->cast->members.count / (count * FEWEST_TURNS) + 1;
    dispatch->batch_limit = even_share < MOST_IN_A_BATCH ? even_share : MOST_IN_A_BATCH;
    struct turn *turns = alloc_zeroed(count, sizeof *turns);
    for (size_t i = 0; i < count; i++)
        give_order(dispatch, &dispatch->posts.items[i], &turns[i], &(struct renumbering){0});
    for (size_t i = 0, idle = 0; idle < count && !dispatch->gathering->database->problem;
         i = (i + 1) % count) {
        show_progress(dispatch);
        idle = turns[i].reading.count || turns[i].writing.count ? 0 : idle + 1;
        if (!idle)
            take_turn(dispatch, &dispatch->posts.items[i], &turns[i]);
    }
    for (size_t i = 0; i < count; i++)
        free(turns[i].writing.is_readable);
    free(turns);
}

void dispatch_processes(struct gathering *gathering, const struct cast *cast,
                        struct merge_help help)
{
    struct dispatch dispatch = {.gathering = gathering,
                                .cast = cast,
                                .posts = posts_open(cast, help),
                                .head.span_limit = mpi_job_span_limit(cast->members.count),
                                .head.without_source = gathering->endings.reader.without_source};
    if (dispatch.posts.count)
        lead_workers(&dispatch);
    else
        work_alone(&dispatch);
    if (help.turnout)
        *help.turnout = (struct merge_turnout){dispatch.posts.count, dispatch.posts.lost_count};
    posts_close(&dispatch.posts);
}

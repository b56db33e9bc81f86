#include "live/stacks_report.h"

#include "base/alloc.h"
#include "base/progress.h"
#include "live/cast_hang.h"
#include "live/job_stacks.h"
#include "views/hang.h"

enum { NODES_NAMED = 5, HANG_GROUPS_SHOWN = 6 };

struct silent_node {
    const struct record_file *file;
    number_list ranks;
};

struct survey {
    struct stack_tree tree;
    json_t *threads; /* only for JSON */
    json_t *hang;
    number_list shown, ended, missing, unreadable, held, crashed;
    ARRAY(struct silent_node) silent;
    const struct process_info *first;
    size_t shown_count;
};

static void note_silence(struct survey *survey, const struct record_file *file, int rank)
{
    struct silent_node *found = NULL;
    ARRAY_EACH (node, &survey->silent)
        found = node->file == file ? node : found;
    if (!found)
        (found = ARRAY_ADD(&survey->silent))->file = file;
    number_list_add(&found->ranks, rank, rank);
}

/* Returns false if its record is damaged. */
static bool survey_rank(struct survey *survey, struct ending_reader *reader,
                        const struct cast_member *member)
{
    struct image image;
    if (!snapshot_load(member, &reader->shelf, &image))
        return false;
    job_stacks_add(&survey->tree, survey->threads, reader, &image, member->rank);
    number_list_add(&survey->shown, member->rank, member->rank);
    survey->shown_count++;
    if (image.info.held)
        number_list_add(image.info.held == HELD_AT_START ? &survey->held : &survey->crashed,
                        member->rank, member->rank);
    if (image.info.flags & PROCESS_OUTSIDE_REFUSED)
        number_list_add(&survey->unreadable, member->rank, member->rank);
    image_free(&image);
    return true;
}

static void note_missing(struct survey *survey, const number_list *wanted, long first, long end)
{
    if (first < end && !wanted->count)
        number_list_add(&survey->missing, first, end - 1);
    for (long rank = first; rank < end && wanted->count; rank++)
        if (number_list_holds(wanted, rank))
            number_list_add(&survey->missing, rank, rank);
}

static void survey_job(struct survey *survey, const struct running *running,
                       const struct snapshot *snapshot, const number_list *wanted)
{
    struct ending_reader reader = {0};
    const struct cast *cast = &snapshot->cast;
    long next = 0;
    ARRAY_EACH (member, &cast->members) {
        if (member->rank == NO_RANK)
            break;
        progress_show("reading stacks", (size_t)next, cast->members.count);
        note_missing(survey, wanted, next, member->rank);
        next = (long)member->rank + 1;
        if (wanted->count && !number_list_holds(wanted, member->rank))
            continue;
        const struct record_place *place = snapshot_place(member);
        survey->first = survey->first ? survey->first : &place->info;
        if (place->info.state != PROCESS_RUNNING)
            number_list_add(&survey->ended, member->rank, member->rank);
        else if (!survey_rank(survey, &reader, member))
            number_list_add(&survey->missing, member->rank, member->rank);
        else if (!snapshot_is_from_here(snapshot, place->file) &&
                 !running_answered(running, place->file->header.node))
            note_silence(survey, place->file, member->rank);
    }
    note_missing(survey, wanted, next, cast->expected_ranks);
    progress_end();
    survey->hang = cast_hang(cast, &reader, false, DIAGNOSIS_ASKED);
    ending_reader_free(&reader);
}

static void say_of_ranks(struct page *page, const char *before, const number_list *ranks,
                         const char *after)
{
    char *who = number_list_describe(ranks, "rank");
    if (ranks->count)
        page_say(page, STYLE_WARNING, "%s%s%s", before, who, after);
    free(who);
}

static void print_silence(struct page *page, const struct survey *survey,
                          const struct snapshot *snapshot)
{
    uint64_t oldest_ns = 0;
    ARRAY_EACH (node, &survey->silent) {
        uint64_t age_ns = snapshot_age_ns(snapshot, node->file);
        char *who = number_list_describe(&node->ranks, "rank");
        if (node < survey->silent.items + NODES_NAMED)
            page_say(page, STYLE_WARNING, "%s did not answer; the stacks of %s are %s old.",
                     node->file->header.node, who, figure_duration(age_ns).text);
        else if (age_ns > oldest_ns)
            oldest_ns = age_ns;
        free(who);
    }
    if (survey->silent.count > NODES_NAMED)
        page_say(page, STYLE_WARNING, "Nor did %zu more, whose stacks are up to %s old.",
                 survey->silent.count - NODES_NAMED, figure_duration(oldest_ns).text);
}

static void print_text(const struct survey *survey, const struct snapshot *snapshot, bool chosen)
{
    struct page page = page_open(stdout);
    const struct process_info *info = survey->first;
    char *who = chosen && survey->shown.count
                    ? number_list_describe(&survey->shown, "rank")
                    : alloc_format("%zu rank%s", survey->shown_count, plural(survey->shown_count));
    page_say(&page, STYLE_STRONG, "%s: %s, %s into the run; outermost call first", info->program,
             who, figure_duration(saturating_difference(info->seen.ns, info->started.ns)).text);
    free(who);
    print_silence(&page, survey, snapshot);
    say_of_ranks(&page, "No data from ", &survey->missing, ".");
    say_of_ranks(&page, "Held for a debugger: ", &survey->held,
                 "; see hookline debug, or hookline resume.");
    say_of_ranks(&page, "Crashed, and held for a debugger: ", &survey->crashed,
                 "; see hookline debug.");
    say_of_ranks(&page, "Already ended: ", &survey->ended, "; hookline report says how.");
    say_of_ranks(&page, "The system forbids reading the blocked threads of ", &survey->unreadable,
                 ", so they are shown where they last ran. It takes kernel.yama.ptrace_scope "
                 "below 2, and a program that is not setuid or otherwise undumpable.");
    page_gap(&page);
    hang_print(&page, survey->hang, "", HANG_GROUPS_SHOWN);
    page_gap(&page);
    stack_tree_print(&page, &survey->tree);
}

static void print_json(const struct survey *survey, const struct snapshot *snapshot)
{
    json_t *silent = json_array();
    ARRAY_EACH (node, &survey->silent) {
        json_t *row = table_add_row(silent);
        row_set_text(row, "node", node->file->header.node);
        json_object_set_new(row, "ranks", stack_tree_numbers(&node->ranks));
        row_set_seconds(row, "age_s", snapshot_age_ns(snapshot, node->file));
    }
    json_t *all =
        json_pack("{so so sO so so so so}", "program", json_from_text(survey->first->program),
                  "tree", stack_tree_json(&survey->tree), "threads", survey->threads,
                  "silent_nodes", silent, "ended_ranks", stack_tree_numbers(&survey->ended),
                  "missing_ranks", stack_tree_numbers(&survey->missing), "unreadable_ranks",
                  stack_tree_numbers(&survey->unreadable));
    json_object_set(all, "hang", survey->hang ? survey->hang : json_null());
    json_dumpf(all, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(all);
}

static void survey_free(struct survey *survey)
{
    stack_tree_free(&survey->tree);
    json_decref(survey->threads);
    json_decref(survey->hang);
    ARRAY_EACH (node, &survey->silent)
        free(node->ranks.items);
    free(survey->silent.items);
    free(survey->shown.items);
    free(survey->ended.items);
    free(survey->missing.items);
    free(survey->held.items);
    free(survey->crashed.items);
    free(survey->unreadable.items);
}

char *stacks_report_print(const struct running *running, const struct snapshot *snapshot,
                          const number_list *ranks, bool as_json)
{
    if (!snapshot_has_running(snapshot))
        return alloc_format("no recorded process of %s runs now; hookline report %s shows those "
                            "that ran",
                            running->folder, running->folder);
    struct survey survey = {.threads = as_json ? json_array() : NULL};
    survey_job(&survey, running, snapshot, ranks);
    char *problem = NULL;
    if (!survey.first)
        problem = alloc_format("%s has no data from such a rank; its ranks go from 0 to %d",
                               running->folder, snapshot->cast.expected_ranks - 1);
    else if (as_json)
        print_json(&survey, snapshot);
    else
        print_text(&survey, snapshot, ranks->count);
    survey_free(&survey);
    return problem;
}

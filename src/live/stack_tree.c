#include "live/stack_tree.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

enum { NAME_WIDTH = 52, LEAST_NAME_WIDTH = 24, SOURCE_WIDTH = 28, REMARKS_SHOWN = 4 };

struct crowd {
    number_list ranks, threads;
    size_t count;
};

struct remark {
    char *text;
    struct crowd crowd;
};

struct stack_branch {
    json_t *frame;
    struct crowd crowd;
    struct crowd innermost; /* those whose stack ends here */
    ARRAY(struct remark) remarks;
    ARRAY(struct stack_branch *) callees; /* the most crowded first */
};

static int lowest_first(const void *first, const void *second)
{
    return COMPARE(((const struct number_range *)first)->first,
                   ((const struct number_range *)second)->first);
}

static void include(number_list *list, long number)
{
    if (!list->count || number >= list->items[list->count - 1].last) {
        number_list_add(list, number, number);
    } else if (!number_list_holds(list, number)) {
        number_list old = *list;
        ARRAY_PUSH(&old, (struct number_range){number, number});
        ARRAY_SORT(&old, lowest_first);
        *list = (number_list){0};
        ARRAY_EACH (range, &old)
            number_list_add(list, range->first, range->last);
        free(old.items);
    }
}

static void crowd_add(struct crowd *crowd, int rank, int thread)
{
    include(&crowd->ranks, rank);
    include(&crowd->threads, thread);
    crowd->count++;
}

static void crowd_free(struct crowd *crowd)
{
    free(crowd->ranks.items);
    free(crowd->threads.items);
}

static bool is_same_place(const json_t *first, const json_t *second)
{
    static const char *const keys[] = {"line", "function", "file"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *a = json_object_get(first, keys[i]), *b = json_object_get(second, keys[i]);
        if (a != b && !json_equal(a, b))
            return false;
    }
    return true;
}

static struct stack_branch *enter(struct stack_branch *caller, const json_t *frame, int rank,
                                  int thread)
{
    size_t at = 0;
    while (at < caller->callees.count && !is_same_place(caller->callees.items[at]->frame, frame))
        at++;
    if (at == caller->callees.count) {
        ARRAY_PUSH(&caller->callees, alloc_zeroed(1, sizeof *caller));
        caller->callees.items[at]->frame = json_deep_copy(frame);
    }
    struct stack_branch **callees = caller->callees.items, *callee = callees[at];
    if (row_number(frame, "repeats") > row_number(callee->frame, "repeats"))
        row_set_count(callee->frame, "repeats", (uint64_t)row_number(frame, "repeats"));
    crowd_add(&callee->crowd, rank, thread);
    for (; at > 0 && callees[at - 1]->crowd.count < callee->crowd.count; at--)
        callees[at] = callees[at - 1];
    return callees[at] = callee;
}

static struct remark *find_remark(struct stack_branch *branch, const char *text)
{
    ARRAY_EACH (remark, &branch->remarks)
        if (strcmp(remark->text, text) == 0)
            return remark;
    struct remark *added = ARRAY_ADD(&branch->remarks);
    added->text = alloc_text(text);
    return added;
}

void stack_tree_add(struct stack_tree *tree, int rank, int thread, const json_t *stack,
                    const char *remark)
{
    if (!tree->root)
        tree->root = alloc_zeroed(1, sizeof *tree->root);
    struct stack_branch *branch = tree->root;
    crowd_add(&branch->crowd, rank, thread);
    for (size_t i = json_array_size(stack); i-- > 0;)
        if (json_is_object(json_array_get(stack, i)))
            branch = enter(branch, json_array_get(stack, i), rank, thread);
    if (branch == tree->root) {
        json_t *unknown = json_pack("{ss sn sn}", "function", "(no stack)", "file", "line");
        branch = enter(branch, unknown, rank, thread);
        json_decref(unknown);
    }
    crowd_add(&branch->innermost, rank, thread);
    if (remark && *remark)
        crowd_add(&find_remark(branch, remark)->crowd, rank, thread);
}

struct layout {
    struct page *page;
    int name_width, source_width;
    bool names_ranks, names_threads;
};

static size_t size_of(const number_list *list)
{
    size_t size = 0;
    ARRAY_EACH (range, list)
        size += (size_t)(range->last - range->first + 1);
    return size;
}

static char *describe_crowd(const struct layout *layout, const struct crowd *crowd)
{
    char *ranks = number_list_describe(&crowd->ranks, "rank");
    char *threads = number_list_describe(&crowd->threads, "thread");
    bool whole = crowd->count == size_of(&crowd->ranks) * size_of(&crowd->threads);
    char *text = !layout->names_ranks     ? alloc_text(threads)
                 : !layout->names_threads ? alloc_text(ranks)
                 : whole                  ? alloc_format("%s, %s", ranks, threads)
                         : alloc_format("%s, %s (%zu of them)", ranks, threads, crowd->count);
    free(ranks);
    free(threads);
    return text;
}

static char *describe_name(const json_t *frame)
{
    const char *name = row_text(frame, "function") ? row_text(frame, "function") : "";
    return row_number(frame, "repeats") > 1 ? alloc_format("%s (recursive)", name)
                                            : alloc_text(name);
}

static char *describe_source(const json_t *frame)
{
    const char *file = row_text(frame, "file"), *module = row_text(frame, "module");
    if (file && row_text_is(frame, "role", "user"))
        return alloc_format("%s:%.0f", file_base_name(file), row_number(frame, "line"));
    return alloc_text(module && !row_text_is(frame, "role", "hookline") ? file_base_name(module)
                                                                        : "");
}

static bool forks(const struct stack_branch *branch)
{
    return branch->callees.count + (branch->innermost.count > 0) > 1;
}

/* Takes the text. */
static void widen(int *width, int indent, char *text, int limit)
{
    char *fitted = text_fitted(text, limit - indent > 0 ? limit - indent : LEAST_NAME_WIDTH);
    int wanted = indent + text_width(fitted);
    *width = wanted > *width ? (wanted < limit ? wanted : limit) : *width;
    free(fitted);
    free(text);
}

static void measure(struct layout *layout, const struct stack_branch *branch, int indent)
{
    ARRAY_EACH (callee, &branch->callees) {
        int inner = indent + (branch->frame && forks(branch) ? 3 : 0);
        widen(&layout->name_width, inner, describe_name((*callee)->frame), NAME_WIDTH);
        widen(&layout->source_width, 0, describe_source((*callee)->frame), SOURCE_WIDTH);
        measure(layout, *callee, inner);
    }
}

static void put_cell(struct page *page, enum style style, const char *text, int width, bool last)
{
    char *fitted = text_fitted(text, width);
    char *cell = alloc_format("%s%*s", fitted, last ? 0 : width - text_width(fitted) + 2, "");
    page_put(page, style, cell);
    free(cell);
    free(fitted);
}

/* `frame` is NULL for the threads that go no deeper where others do. */
static void print_row(const struct layout *layout, const char *lead, const json_t *frame,
                      const struct crowd *crowd)
{
    char *name = frame ? describe_name(frame) : alloc_text("(here)");
    char *source = describe_source(frame), *who = crowd ? describe_crowd(layout, crowd) : NULL;
    int room = layout->name_width - (int)strlen(lead);
    if (room < LEAST_NAME_WIDTH && text_width(name) > room)
        room = LEAST_NAME_WIDTH;
    page_put(layout->page, STYLE_FAINT, lead);
    put_cell(layout->page, row_text_is(frame, "role", "user") ? STYLE_PLAIN : STYLE_STRONG, name,
             room, !*source && !who);
    put_cell(layout->page, STYLE_FAINT, source, layout->source_width, !who);
    if (who)
        page_put(layout->page, STYLE_ACCENT, who);
    page_end_line(layout->page);
    free(who);
    free(source);
    free(name);
}

static void print_remarks(const struct layout *layout, const char *lead,
                          const struct stack_branch *branch)
{
    size_t count = branch->remarks.count;
    for (size_t i = 0; i < count && i < REMARKS_SHOWN; i++) {
        const struct remark *remark = &branch->remarks.items[i];
        char *who = describe_crowd(layout, &remark->crowd);
        char *line = i + 1 == REMARKS_SHOWN && count > REMARKS_SHOWN
                         ? alloc_format("%s  ... and %zu more such lines", lead, count - i)
                     : remark->crowd.count == branch->innermost.count
                         ? alloc_format("%s  %s", lead, remark->text)
                         : alloc_format("%s  %s: %s", lead, who, remark->text);
        page_put(layout->page, STYLE_FAINT, line);
        page_end_line(layout->page);
        free(line);
        free(who);
    }
}

/* Frames that the same threads share stand in one column; only a fork indents. */
static void print_branch(const struct layout *layout, const struct stack_branch *branch,
                         const char *first_lead, const char *lead)
{
    print_row(layout, first_lead, branch->frame, &branch->crowd);
    while (branch->callees.count && !forks(branch)) {
        branch = branch->callees.items[0];
        print_row(layout, lead, branch->frame, NULL);
    }
    char *fork = alloc_format("%s+- ", lead), *beside = alloc_format("%s|  ", lead),
         *beneath = alloc_format("%s   ", lead);
    if (branch->callees.count && branch->innermost.count)
        print_row(layout, fork, NULL, &branch->innermost);
    print_remarks(layout, branch->callees.count ? beside : lead, branch);
    for (size_t i = 0; i < branch->callees.count; i++)
        print_branch(layout, branch->callees.items[i], fork,
                     i + 1 < branch->callees.count ? beside : beneath);
    free(fork);
    free(beside);
    free(beneath);
}

/* The main threads' stacks come before those of the more numerous helpers. */
void stack_tree_print(struct page *page, const struct stack_tree *tree)
{
    const struct stack_branch *root = tree->root;
    if (!root)
        return;
    struct layout layout = {.page = page,
                            .names_ranks = size_of(&root->crowd.ranks) > 1,
                            .names_threads = size_of(&root->crowd.threads) > 1};
    measure(&layout, root, 0);
    for (int has_main = 1; has_main >= 0; has_main--) {
        ARRAY_EACH (outermost, &root->callees) {
            if (number_list_holds(&(*outermost)->crowd.threads, 0) != has_main)
                continue;
            page_gap(page);
            print_branch(&layout, *outermost, "", "");
        }
    }
}

json_t *stack_tree_numbers(const number_list *list)
{
    json_t *numbers = json_array();
    ARRAY_EACH (range, list)
        for (long number = range->first; number <= range->last; number++)
            json_array_append_new(numbers, json_integer(number));
    return numbers;
}

static void add_rows(json_t *rows, const struct stack_branch *branch, size_t depth)
{
    ARRAY_EACH (callee, &branch->callees) {
        json_t *row = table_add_row(rows);
        row_set_count(row, "depth", depth);
        json_object_update(row, (*callee)->frame);
        json_object_set_new(row, "ranks", stack_tree_numbers(&(*callee)->crowd.ranks));
        json_object_set_new(row, "threads", stack_tree_numbers(&(*callee)->crowd.threads));
        row_set_count(row, "count", (*callee)->crowd.count);
        add_rows(rows, *callee, depth + 1);
    }
}

json_t *stack_tree_json(const struct stack_tree *tree)
{
    json_t *rows = json_array();
    if (tree->root)
        add_rows(rows, tree->root, 0);
    return rows;
}

static void free_branch(struct stack_branch *branch)
{
    ARRAY_EACH (callee, &branch->callees)
        free_branch(*callee);
    ARRAY_EACH (remark, &branch->remarks) {
        free(remark->text);
        crowd_free(&remark->crowd);
    }
    crowd_free(&branch->crowd);
    crowd_free(&branch->innermost);
    json_decref(branch->frame);
    free(branch->remarks.items);
    free(branch->callees.items);
    free(branch);
}

void stack_tree_free(struct stack_tree *tree)
{
    if (tree->root)
        free_branch(tree->root);
    tree->root = NULL;
}

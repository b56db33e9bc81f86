/* The stacks of many ranks and threads, merged from their outermost frames. */
#ifndef HOOKLINE_LIVE_STACK_TREE_H
#define HOOKLINE_LIVE_STACK_TREE_H

#include "base/json.h"
#include "profile/number_list.h"
#include "views/page.h"

/* A zeroed one is empty. */
struct stack_tree {
    struct stack_branch *root;
};

/* `stack` is a list as stack_trim gives it, innermost first; it may be empty. `remark` is NULL, or
 * a few words on this thread to show beneath its stack, such as "with rank 1, tag 7". Where all
 * stacks have one rank, the text names only threads. */
void stack_tree_add(struct stack_tree *tree, int rank, int thread, const json_t *stack,
                    const char *remark);

void stack_tree_print(struct page *page, const struct stack_tree *tree);

/* A flat list, since parsers limit nesting: each frame with its `depth`, before those it calls. */
json_t *stack_tree_json(const struct stack_tree *tree);

/* Ranks or threads as those rows have them. */
json_t *stack_tree_numbers(const number_list *list);

void stack_tree_free(struct stack_tree *tree);

#endif
